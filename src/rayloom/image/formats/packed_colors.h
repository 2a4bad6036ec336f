// The pixels of BMP and TGA: bit fields in a word, or indices into a palette of such words.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "rayloom/image/formats/byte_reader.h"

namespace rayloom {

struct PackedColors {
    /// Of red, green, blue and alpha. A channel with none is 255.
    std::array<uint32_t, 4> masks{0xff0000, 0xff00, 0xff, 0};
    /// Unless this is empty, pixels index it.
    std::vector<uint32_t> palette;

    static constexpr std::array<uint32_t, 4> kFiveBits{0x7c00, 0x3e0, 0x1f, 0};

    void readPalette(ByteReader& reader, size_t count, size_t bytesEach) {
        while (palette.size() < count) palette.push_back(reader.littleEndian(bytesEach));
    }

    /// Writes one byte for each channel.
    void unpack(uint32_t pixel, int channels, uint8_t* out) const {
        if (!palette.empty() && pixel >= palette.size()) failAsDamaged("a pixel is not in its palette");
        const uint32_t word = palette.empty() ? pixel : palette[pixel];
        for (int channel = 0; channel < channels; ++channel) {
            const uint32_t mask = masks[channel];
            const int shift = std::countr_zero(mask) % 32;
            const uint64_t most = mask >> shift;
            const uint64_t value = (word & mask) >> shift;
            out[channel] = static_cast<uint8_t>(most == 255 ? value
                                                : most == 0 ? 255
                                                            : (value * 255 + most / 2) / most);
        }
    }
};

}  // namespace rayloom
