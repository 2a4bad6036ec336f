// Image files made in memory. Each shows the same card: red and green above blue and white.
#pragma once

#include <ImfHeader.h>
#include <ImfPixelType.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace rayloom::test {

inline constexpr int kCardWidth = 48;
inline constexpr int kCardHeight = 32;

/// RGBA, each 0 or 1, with `y` from the top.
std::array<int, 4> cardAt(int x, int y);

struct TiffStyle {
    int bits = 8;
    bool isFloat = false;
    bool tiled = false;
    bool planar = false;
    int compression = 1;
    bool bigEndian = false;
    bool upsideDown = false;
    bool hasPalette = false;
    std::string wrapModes;
};
std::string tiffFile(const TiffStyle& style);

/// The card's header, with channels `prefix` + R, G and B.
Imf::Header exrHeader(Imf::PixelType type = Imf::HALF, const std::string& prefix = "");
using ExrValues = std::function<float(const std::string& channel, int x, int y)>;
/// A part for each header. By default, channels that end in R, G and B have the card, and others 7.
std::string exrFile(const std::vector<Imf::Header>& headers, const ExrValues& values = {});

/// With an ICC profile if one is given.
std::string jpegFile(bool progressive, bool cmyk = false, const std::string& profile = "");
std::string avifFile(int bits, int quarterTurns = 0, int transfer = 13);

/// Every format, in each of its main variants, by a name that starts with the format's.
const std::map<std::string, std::string>& cardFiles();

}  // namespace rayloom::test
