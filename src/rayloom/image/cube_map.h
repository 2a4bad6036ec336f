#pragma once

#include "rayloom/scene/texture/textures.h"

namespace rayloom {

/// Resamples the floats of an OpenEXR cube map to the lat-long layout of a dome.
TextureImage cubeToLatLong(TextureImage cube);

}  // namespace rayloom
