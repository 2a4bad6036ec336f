#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"
#include "rayloom/image/formats/packed_colors.h"

namespace rayloom {
namespace {

struct TgaHeader {
    static constexpr size_t kSize = 18;
    enum Kind : uint8_t { Indexed = 1, TrueColor, Grey };
    static constexpr uint32_t kRunLengthFlag = 8;

    uint32_t idLength, hasPalette, type, firstIndex, paletteSize, paletteBits, origin, width, height, bits, descriptor;

    static TgaHeader read(ByteReader& in) {
        return {in.byte(),          in.byte(), in.byte(),          in.littleEndian(2),
                in.littleEndian(2), in.byte(), in.littleEndian(4), in.littleEndian(2),
                in.littleEndian(2), in.byte(), in.byte()};
    }

    uint32_t kind() const { return type & ~kRunLengthFlag; }
    uint32_t colorBits() const { return kind() == Indexed ? paletteBits : bits; }

    bool isValid() const {
        const bool isColor = colorBits() == 15 || colorBits() == 16 || colorBits() == 24 || colorBits() == 32;
        const bool isNarrow = bits == 8 || bits == 16;
        if (kind() == Indexed) return hasPalette == 1 && paletteSize > 0 && isColor && isNarrow;
        return hasPalette <= 1 && ((kind() == TrueColor && isColor) || (kind() == Grey && isNarrow));
    }
};

size_t bytesFor(uint32_t bits) { return (bits + 7) / 8; }

}  // namespace

bool mayBeTga(Bytes bytes) {
    ByteReader reader(bytes);
    return bytes.size() >= TgaHeader::kSize && TgaHeader::read(reader).isValid();
}

ImageFile decodeTga(Bytes bytes, Reading reading) {
    ByteReader reader(bytes);
    const TgaHeader header = TgaHeader::read(reader);
    const bool isGrey = header.kind() == TgaHeader::Grey;
    const int channels = isGrey ? static_cast<int>(header.bits / 8) : header.colorBits() == 32 ? 4 : 3;
    ImageFile file = untaggedFile(checkedImage(header.width, header.height, channels, TexelType::Byte));
    if (reading == Reading::Header) return file;

    PackedColors colors;
    colors.masks[3] = 0xff000000;
    if (header.colorBits() <= 16) colors.masks = isGrey ? std::array<uint32_t, 4>{0xff, 0xff00} : colors.kFiveBits;
    reader.take(header.idLength);
    ByteReader palette(reader.take(header.hasPalette * header.paletteSize * bytesFor(header.paletteBits)));
    const bool isIndexed = header.kind() == TgaHeader::Indexed;
    if (isIndexed) colors.readPalette(palette, header.paletteSize, bytesFor(header.paletteBits));

    allocate(file.image);
    uint8_t* out = valuesOf<uint8_t>(file.image).data();
    for (size_t left = size_t{header.width} * header.height; left > 0;) {
        const bool hasRuns = (header.type & TgaHeader::kRunLengthFlag) != 0;
        const size_t code = hasRuns ? reader.byte() : 0;
        const size_t count = hasRuns ? code % 128 + 1 : left;
        if (count > left) failAsDamaged("a run goes past its end");
        uint32_t pixel = 0;
        for (size_t i = 0; i < count; ++i, out += channels) {
            if (i == 0 || code < 128) pixel = reader.littleEndian(bytesFor(header.bits));
            colors.unpack(isIndexed ? pixel - header.firstIndex : pixel, channels, out);
        }
        left -= count;
    }
    orient(file.image, {false, (header.descriptor & 0x10) != 0, (header.descriptor & 0x20) == 0});
    return file;
}

}  // namespace rayloom
