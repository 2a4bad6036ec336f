#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"
#include "rayloom/image/formats/packed_colors.h"

namespace rayloom {
namespace {

enum class BmpCoding : uint8_t { Plain, Runs8, Runs4, BitFields, AlphaBitFields = 6 };

struct BmpHeader {
    size_t pixelsOffset = 0;
    int64_t width = 0;
    /// Negative if the top row comes first.
    int64_t height = 0;
    uint32_t bits = 0;
    BmpCoding coding = BmpCoding::Plain;
    PackedColors colors;

    bool hasRuns() const { return coding == BmpCoding::Runs8 || coding == BmpCoding::Runs4; }
    bool hasBitFields() const { return coding == BmpCoding::BitFields || coding == BmpCoding::AlphaBitFields; }

    bool isSupported() const {
        if (hasRuns()) return bits == (coding == BmpCoding::Runs8 ? 8 : 4);
        if (hasBitFields()) return bits == 16 || bits == 32;
        return coding == BmpCoding::Plain && ((std::has_single_bit(bits) && bits <= 32) || bits == 24);
    }
};

BmpHeader readBmpHeader(Bytes bytes) {
    constexpr size_t kInfoOffset = 14;
    constexpr uint32_t kOs2InfoSize = 12;
    constexpr uint32_t kInfoSizeWithAlpha = 56;
    ByteReader reader(bytes, kInfoOffset - 4);
    BmpHeader header{reader.littleEndian(4)};
    const uint32_t infoSize = reader.littleEndian(4);
    const bool isOs2 = infoSize == kOs2InfoSize;
    header.width = static_cast<int32_t>(reader.littleEndian(isOs2 ? 2 : 4));
    header.height = static_cast<int32_t>(reader.littleEndian(isOs2 ? 2 : 4));
    reader.take(2);
    header.bits = reader.littleEndian(2);
    uint32_t paletteSize = 0;
    if (!isOs2) {
        header.coding = static_cast<BmpCoding>(min(reader.littleEndian(4), 255U));
        reader.take(12);
        paletteSize = reader.littleEndian(4);
        reader.take(4);
    }
    if (!header.isSupported()) throw Error("it is damaged, or is a kind of BMP that cannot be read");

    std::array<uint32_t, 4>& masks = header.colors.masks;
    if (header.hasBitFields()) {
        const bool hasAlpha = infoSize >= kInfoSizeWithAlpha || header.coding == BmpCoding::AlphaBitFields;
        for (size_t channel = 0; channel < (hasAlpha ? 4 : 3); ++channel) masks[channel] = reader.littleEndian(4);
    } else if (header.bits == 16) {
        masks = PackedColors::kFiveBits;
    } else if (header.bits == 32) {
        masks[3] = 0xff000000;
    } else if (header.bits <= 8) {
        ByteReader palette(bytes, kInfoOffset + infoSize);
        const uint32_t most = 1U << header.bits;
        header.colors.readPalette(palette, paletteSize == 0 ? most : min(paletteSize, most), isOs2 ? 3 : 4);
    }
    return header;
}

/// The pixels of a row or a run, the first in the highest bits of a byte.
uint32_t pixelAt(Bytes packed, size_t index, uint32_t bits) {
    ByteReader reader(packed, index * bits / 8);
    if (bits >= 8) return reader.littleEndian(bits / 8);
    return reader.byte() >> (8 - bits - index * bits % 8) & ((1U << bits) - 1);
}

/// Calls `put(x, y, pixel)` for each pixel that is not skipped.
template <class Put> void readBmpRuns(ByteReader& reader, uint32_t bits, const Put& put) {
    enum Escape : uint8_t { EndOfRow, EndOfImage, Skip };
    for (size_t x = 0, y = 0;;) {
        if (const size_t count = reader.byte(); count > 0) {
            const Bytes repeated = reader.take(1);
            for (size_t i = 0; i < count; ++i) put(x++, y, pixelAt(repeated, i % (8 / bits), bits));
            continue;
        }
        switch (const size_t code = reader.byte()) {
        case EndOfImage: return;
        case EndOfRow:
            x = 0;
            ++y;
            break;
        case Skip:
            x += reader.byte();
            y += reader.byte();
            break;
        default:
            const Bytes packed = reader.take((code * bits + 15) / 16 * 2);
            for (size_t i = 0; i < code; ++i) put(x++, y, pixelAt(packed, i, bits));
        }
    }
}

/// The fourth byte of a plain pixel is padding by the format, but some programs keep alpha there.
void makeOpaqueIfAlphaIsUnused(std::span<uint8_t> rgba) {
    for (size_t i = 3; i < rgba.size(); i += 4) {
        if (rgba[i] != 0) return;
    }
    for (size_t i = 3; i < rgba.size(); i += 4) rgba[i] = 255;
}

}  // namespace

ImageFile decodeBmp(Bytes bytes, Reading reading) {
    const BmpHeader header = readBmpHeader(bytes);
    const int channels = header.colors.masks[3] != 0 ? 4 : 3;
    ImageFile file = untaggedFile(checkedImage(header.width, std::abs(header.height), channels, TexelType::Byte));
    if (reading == Reading::Header) return file;

    const size_t width = file.image.width;
    const size_t height = file.image.height;
    const size_t stride = (width * header.bits + 31) / 32 * 4;
    ByteReader reader(bytes, header.pixelsOffset);
    const Bytes rows = reader.take(header.hasRuns() ? 0 : stride * height);
    allocate(file.image);
    const std::span<uint8_t> values = valuesOf<uint8_t>(file.image);
    const auto put = [&](size_t x, size_t y, uint32_t pixel) {
        // Runs may cover the padding of a row.
        if (x >= stride * 8 / header.bits || y >= height) failAsDamaged("a run goes past its edge");
        if (x < width) header.colors.unpack(pixel, channels, &values[(y * width + x) * channels]);
    };
    if (header.hasRuns()) {
        std::ranges::fill(values, 0);
        readBmpRuns(reader, header.bits, put);
    } else {
        for (size_t y = 0; y < height; ++y) {
            for (size_t x = 0; x < width; ++x) put(x, y, pixelAt(rows.subspan(y * stride), x, header.bits));
        }
    }
    if (channels == 4 && !header.hasBitFields()) makeOpaqueIfAlphaIsUnused(values);
    orient(file.image, {.bottomToTop = header.height > 0});
    return file;
}

}  // namespace rayloom
