#pragma once

#include "rayloom/api/inputs.h"
#include "rayloom/api/renderer.h"

namespace rayloom {

/// At the origin, for a picture of this size. Throws if anything is out of range.
Camera cameraOf(const Lens& lens, uint32_t width, uint32_t height, Inputs& inputs);

}  // namespace rayloom
