// The kinds of metadata that several formats share.
#pragma once

#include "rayloom/image/formats/byte_reader.h"
#include "rayloom/image/image_file.h"

namespace rayloom {

/// With UsdUVTexture's rule for a file that says nothing: 8-bit colour is sRGB, and all else is linear.
ImageFile untaggedFile(TextureImage image);

/// Follows a profile of three colorants and a curve, or of one grey curve. An empty one changes nothing.
void applyIccProfile(Bytes profile, ImageFile& file);

/// The code points of ITU-T H.273.
void applyCicp(int primaries, int transfer, ImageFile& file);

/// As `maketx` and `txmake` write them: "periodic,clamp", or one mode for both.
void applyWrapModes(std::string_view modes, ImageFile& file);

}  // namespace rayloom
