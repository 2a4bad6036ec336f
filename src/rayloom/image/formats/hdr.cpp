// Radiance's RGBE pictures (Ward 1991).
#include <sstream>

#include "rayloom/image/formats/decoders.h"

namespace rayloom {
namespace {

using Rgbe = std::array<uint8_t, 4>;

std::string readLine(ByteReader& reader) {
    std::string line;
    for (uint8_t letter = reader.byte(); letter != '\n'; letter = reader.byte()) {
        if (letter != '\r') line += static_cast<char>(letter);
    }
    return line;
}

Rgbe readRgbe(ByteReader& reader) { return {reader.byte(), reader.byte(), reader.byte(), reader.byte()}; }

void checkRun(size_t count, size_t room) {
    if (count == 0 || count > room) failAsDamaged("a run does not fit its row");
}

/// Each channel has runs of its own.
void readChannelRuns(ByteReader& reader, std::span<Rgbe> row) {
    for (size_t channel = 0; channel < 4; ++channel) {
        for (size_t x = 0; x < row.size();) {
            const size_t code = reader.byte();
            const bool repeats = code > 128;
            const size_t count = repeats ? code - 128 : code;
            checkRun(count, row.size() - x);
            const Bytes values = reader.take(repeats ? 1 : count);
            for (size_t i = 0; i < count; ++i) row[x++][channel] = static_cast<uint8_t>(values[repeats ? 0 : i]);
        }
    }
}

/// Whole pixels, among which (1, 1, 1, n) repeats the one before.
void readPixels(ByteReader& reader, std::span<Rgbe> row) {
    int shift = 0;
    for (size_t x = 0; x < row.size();) {
        const Rgbe pixel = readRgbe(reader);
        if (x == 0 || shift > 8 || pixel != Rgbe{1, 1, 1, pixel[3]}) {
            row[x++] = pixel;
            shift = 0;
            continue;
        }
        const size_t count = size_t{pixel[3]} << shift;
        if (count > 0) checkRun(count, row.size() - x);
        std::ranges::fill(row.subspan(x, count), row[x - 1]);
        x += count;
        shift += 8;
    }
}

void readRow(ByteReader& reader, std::span<Rgbe> row) {
    ByteReader ahead = reader;
    const Rgbe mark = readRgbe(ahead);
    if (mark[0] != 2 || mark[1] != 2 || mark[2] >= 128) return readPixels(reader, row);
    if (size_t{mark[2]} * 256 + mark[3] != row.size()) failAsDamaged("a row has the wrong length");
    reader = ahead;
    readChannelRuns(reader, row);
}

ColorEncoding readHeader(ByteReader& reader) {
    ColorEncoding encoding;
    for (std::string line = readLine(reader); !line.empty(); line = readLine(reader)) {
        if (line == "FORMAT=32-bit_rle_xyze") encoding = *ColorEncoding::named("lin_ciexyzd65");
        if (!line.starts_with("PRIMARIES=")) continue;
        std::istringstream numbers(line.substr(line.find('=') + 1));
        Primaries primaries{};
        for (Vec2* xy : {&primaries.red, &primaries.green, &primaries.blue, &primaries.white})
            numbers >> xy->x >> xy->y;
        // Some programs write zeros.
        if (numbers && primaries.white.y > 0) encoding.primaries = primaries;
    }
    return encoding;
}

}  // namespace

ImageFile decodeHdr(Bytes bytes, Reading reading) {
    ByteReader reader(bytes);
    const ColorEncoding encoding = readHeader(reader);
    // As in "-Y 512 +X 1024".
    std::string slowAxis;
    std::string fastAxis;
    int32_t rows = 0;
    int32_t columns = 0;
    std::istringstream(readLine(reader)) >> slowAxis >> rows >> fastAxis >> columns;
    const bool transposed = slowAxis.ends_with('X');
    const std::string& xAxis = transposed ? slowAxis : fastAxis;
    const std::string& yAxis = transposed ? fastAxis : slowAxis;
    if ((xAxis != "+X" && xAxis != "-X") || (yAxis != "+Y" && yAxis != "-Y")) failAsDamaged("it gives no size");
    ImageFile file{checkedImage(columns, rows, 3, TexelType::Float), encoding};
    if (reading == Reading::Header) return file;

    std::array<float, 256> scales{};
    for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.0F, exponent - 136);
    allocate(file.image);
    float* out = valuesOf<float>(file.image).data();
    std::vector<Rgbe> row(columns);
    for (int32_t y = 0; y < rows; ++y) {
        readRow(reader, row);
        for (const Rgbe& pixel : row) {
            for (size_t channel = 0; channel < 3; ++channel)
                *out++ = static_cast<float>(pixel[channel]) * scales[pixel[3]];
        }
    }
    orient(file.image, {transposed, xAxis == "-X", yAxis == "+Y"});
    return file;
}

}  // namespace rayloom
