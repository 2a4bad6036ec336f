// From the bytes of an image file to texels. The bytes are not trusted.
#pragma once

#include <span>

#include "rayloom/image/color_encoding.h"
#include "rayloom/scene/texture/textures.h"

namespace rayloom {

struct ImageFile {
    /// In the file's precision. Floats are finite.
    TextureImage image;
    /// What the file says or, failing that, what is usual for its format and channels.
    ColorEncoding encoding;
    /// The colour metadata that `encoding` could not follow, if any.
    std::string unreadEncoding;
    Wrap wrapS = Wrap::Black;
    Wrap wrapT = Wrap::Black;
    /// Six faces in a column, as OpenEXR lays them out.
    bool isCubeMap = false;
    /// Reasons why the texels may not be what the author meant, as clauses.
    std::vector<std::string> doubts;
};

enum class Reading : uint8_t { Header, Everything };

/// The content tells the format. Throws an `Error` that gives the cause if the file is damaged, past the limit on
/// size, or of no known format.
ImageFile decodeImage(std::span<const std::byte> bytes, Reading reading = Reading::Everything);

}  // namespace rayloom
