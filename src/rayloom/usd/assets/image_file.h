// Decodes images wherever USD's resolver finds them, USDZ packages included.
#pragma once

#include <string>

#include "rayloom/scene/texture/textures.h"

namespace rayloom::usd {

/// What `sourceColorSpace = "auto"` means for a file. Reads only its header. Throws if it cannot be read.
ColorSpace detectColorSpace(const std::string& file);

/// Keeps the file's precision. Throws if it cannot be read, or is past the limit on size.
TextureImage readImage(const std::string& file);

}  // namespace rayloom::usd
