// Brings a texture into the rendering colour space.
#pragma once

#include "rayloom/image/color_encoding.h"
#include "rayloom/scene/texture/textures.h"

namespace rayloom {

/// How kernels can read the texels as they are, if they can.
std::optional<ColorSpace> kernelDecoding(const ColorTransform& transform);

/// Gives linear texels, with enough bits to hold them. Alpha stays.
TextureImage convertColors(TextureImage image, const ColorTransform& transform);

}  // namespace rayloom
