// Textures as kernels read them. Filtering is in software, so both devices give the same picture.
#pragma once

#include <array>

#include "rayloom/math/color.h"
#include "rayloom/scene/ids.h"

namespace rayloom {

enum class ColorSpace : uint8_t { Linear, Srgb };
enum class TexelType : uint8_t { Byte, Short, Float };
enum class Wrap : uint8_t { Black, Clamp, Repeat, Mirror };

/// A UDIM set has this many tiles along s, and along t.
inline constexpr int32_t kTilesASide = 10;
inline constexpr int32_t kTileCount = kTilesASide * kTilesASide;

/// Tile 1001 comes first, and `None` leaves a gap.
struct TileSet {
    std::array<TextureId, kTileCount> tiles;
    /// For the gaps, and for all that lies outside.
    TextureId fallback;
};

/// RGBA texels, starting from the bottom row. Each mip level follows the one of twice its size.
struct alignas(16) TextureRecord {
    /// Or a `TileSet`.
    void* texels;
    /// The linear value of each sRGB byte.
    const float* srgbTable;
    int32_t width, height;
    TexelType type;
    ColorSpace colorSpace;
    bool tiled;

    RAYLOOM_HD size_t texelCount() const { return static_cast<size_t>(width) * height; }
    RAYLOOM_HD size_t bytes() const { return texelCount() * (size_t{4} << static_cast<int>(type)); }

    /// The next mip level. There is none after one of a single texel.
    RAYLOOM_HD TextureRecord halved() const {
        return {static_cast<char*>(texels) + bytes(),
                srgbTable,
                max(1, width / 2),
                max(1, height / 2),
                type,
                colorSpace,
                false};
    }

    RAYLOOM_HD Vec4 texel(int32_t x, int32_t y) const {
        const size_t index = static_cast<size_t>(y) * width + x;
        const bool srgb = colorSpace == ColorSpace::Srgb;
        if (type == TexelType::Byte) {
            const uint32_t word = static_cast<const uint32_t*>(texels)[index];
            const auto decode = [&](int shift, bool curved) {
                const uint32_t byte = word >> shift & 0xff;
                return curved ? srgbTable[byte] : static_cast<float>(byte) * (1.0F / 255.0F);
            };
            return {decode(0, srgb), decode(8, srgb), decode(16, srgb), decode(24, false)};
        }
        Vec4 value{};
        if (type == TexelType::Short) {
            const uint64_t word = static_cast<const uint64_t*>(texels)[index];
            const auto decode = [&](int shift) {
                return static_cast<float>(static_cast<uint16_t>(word >> shift)) * (1.0F / 65535.0F);
            };
            value = {decode(0), decode(16), decode(32), decode(48)};
        } else {
            value = static_cast<const Vec4*>(texels)[index];
        }
        return srgb ? Vec4{srgbToLinear(value.x), srgbToLinear(value.y), srgbToLinear(value.z), value.w} : value;
    }

    /// Bilinear, in linear colour. (0, 0) is the bottom left corner. Reads the smallest level whose
    /// texels are no wider than `footprint`, a length in st.
    RAYLOOM_HD Vec4 sample(Vec2 st, Wrap wrapS, Wrap wrapT, float footprint = 0) const {
        TextureRecord level = *this;
        while (footprint * static_cast<float>(min(level.width, level.height) >> 1) >= 1) level = level.halved();
        const Taps x = Taps::at(st.x, level.width, wrapS);
        const Taps y = Taps::at(st.y, level.height, wrapT);
        Vec4 sum{};
        for (int tap = 0; tap < 4; ++tap) {
            const bool right = (tap & 1) != 0;
            const bool top = (tap & 2) != 0;
            sum = sum + level.texel(right ? x.second : x.first, top ? y.second : y.first) *
                            ((right ? x.secondWeight : x.firstWeight) * (top ? y.secondWeight : y.firstWeight));
        }
        return sum;
    }

private:
    /// The two texels that a coordinate falls between on one axis.
    struct Taps {
        int32_t first, second;
        float firstWeight, secondWeight;

        static RAYLOOM_HD Taps at(float coordinate, int32_t size, Wrap wrap) {
            // Black starts at the very edge. Were it filtered in, small mip levels would come out dark.
            constexpr float kEdgeSlack = 1e-5F;
            if (wrap == Wrap::Black && !(coordinate >= -kEdgeSlack && coordinate <= 1 + kEdgeSlack)) return {};
            if (wrap == Wrap::Repeat) coordinate -= std::floor(coordinate);
            if (wrap == Wrap::Mirror) coordinate = std::fabs(coordinate - 2.0F * std::floor(coordinate * 0.5F + 0.5F));
            const float position = saturate(coordinate) * static_cast<float>(size) - 0.5F;
            const auto below = static_cast<int32_t>(std::floor(position));
            const float fraction = position - static_cast<float>(below);
            const int32_t beforeFirst = wrap == Wrap::Repeat ? size - 1 : 0;
            return {below < 0 ? beforeFirst : below, below + 1 == size ? size - 1 - beforeFirst : below + 1,
                    1.0F - fraction, fraction};
        }
    };
};
static_assert(sizeof(TextureRecord) == 32);

/// `TextureRecord::sample` for a texture or a set of tiles.
RAYLOOM_HD Vec4 sampleTexture(const TextureRecord* textures, TextureId id, Vec2 st, Wrap wrapS, Wrap wrapT,
                              float footprint) {
    if (const TextureRecord& set = textures[indexOf(id)]; set.tiled) {
        const Vec2 tile{std::floor(st.x), std::floor(st.y)};
        const bool inside = tile.x >= 0 && tile.x < kTilesASide && tile.y >= 0 && tile.y < kTilesASide;
        const auto& ids = *static_cast<const TileSet*>(set.texels);
        id = inside ? ids.tiles[static_cast<int>(tile.y * kTilesASide + tile.x)] : TextureId::None;
        if (id == TextureId::None) id = ids.fallback;
        st = st - tile;
        wrapS = wrapT = Wrap::Clamp;
    }
    return textures[indexOf(id)].sample(st, wrapS, wrapT, footprint);
}

/// Fills a mip level with means, by area and in linear colour, of the level before it.
struct HalveTexture {
    TextureRecord from;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const TextureRecord to = from.halved();
        const auto x = static_cast<int32_t>(i % to.width);
        const auto y = static_cast<int32_t>(i / to.width);
        // With an odd size, a texel covers parts of three.
        const auto share = [](int32_t cell, int32_t cells, int32_t texel, int32_t texels) {
            return static_cast<float>(min(int64_t{cell + 1} * texels, int64_t{texel + 1} * cells) -
                                      max(int64_t{cell} * texels, int64_t{texel} * cells)) /
                   static_cast<float>(texels);
        };
        Vec4 mean{};
        for (int32_t row = 2 * y; row < min(from.height, 2 * y + 2 + from.height % 2); ++row) {
            for (int32_t column = 2 * x; column < min(from.width, 2 * x + 2 + from.width % 2); ++column) {
                mean = mean + from.texel(column, row) *
                                  (share(x, to.width, column, from.width) * share(y, to.height, row, from.height));
            }
        }
        if (to.colorSpace == ColorSpace::Srgb)
            mean = {linearToSrgb(mean.x), linearToSrgb(mean.y), linearToSrgb(mean.z), mean.w};

        const auto pack = [&](int bits) {
            uint64_t word = 0;
            for (int channel = 0; channel < 4; ++channel)
                word |= uint64_t{quantize(mean[channel], bits)} << bits * channel;
            return word;
        };
        switch (to.type) {
        case TexelType::Byte: static_cast<uint32_t*>(to.texels)[i] = static_cast<uint32_t>(pack(8)); break;
        case TexelType::Short: static_cast<uint64_t*>(to.texels)[i] = pack(16); break;
        case TexelType::Float: static_cast<Vec4*>(to.texels)[i] = mean; break;
        }
    }
};

}  // namespace rayloom
