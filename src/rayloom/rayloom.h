// The library: scenes from arrays, ray queries, pictures, and trees over boxes.
#pragma once

#include "rayloom/api/box_tree.h"
#include "rayloom/api/renderer.h"
#include "rayloom/api/scene.h"
#include "rayloom/util/error.h"
