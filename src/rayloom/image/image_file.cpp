#include "rayloom/image/image_file.h"

#include <cerrno>

#include "rayloom/image/formats/decoders.h"

namespace rayloom {
namespace {

using namespace std::string_view_literals;

auto* decoderFor(Bytes bytes) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const auto has = [&](size_t at, std::string_view signature) {
        return at <= text.size() && text.substr(at).starts_with(signature);
    };
    if (has(0, "\x89PNG")) return decodePng;
    if (has(0, "\xff\xd8\xff")) return decodeJpeg;
    if (has(0, "v/1\x01")) return decodeExr;
    if (has(0, "II*") || has(0, "II+") || has(0, "MM\0*"sv) || has(0, "MM\0+"sv)) return decodeTiff;
    if (has(0, "RIFF") && has(8, "WEBP")) return decodeWebp;
    if (has(4, "ftyp")) return decodeAvif;
    if (has(0, "#?")) return decodeHdr;
    if (has(0, "BM")) return decodeBmp;
    if (mayBeTga(bytes)) return decodeTga;
    throw Error("it is damaged, or is none of PNG, JPEG, EXR, TIFF, TX, WebP, AVIF, HDR, BMP and TGA");
}

/// A sun too bright for a half float is stored as infinity, and must still shine.
void makeFinite(ImageFile& file) {
    constexpr float kLargestHalf = 65504;
    bool hasNan = false;
    for (float& value : valuesOf<float>(file.image)) {
        if (std::isfinite(value)) continue;
        hasNan |= std::isnan(value);
        value = value > 0 ? kLargestHalf : 0;
    }
    if (hasNan) file.doubts.emplace_back("it has texels that are NaN, which count as 0");
}

}  // namespace

ImageFile decodeImage(Bytes bytes, Reading reading) {
    errno = 0;
    try {
        ImageFile file = decoderFor(bytes)(bytes, reading);
        if (file.image.type == TexelType::Float) makeFinite(file);
        return file;
    } catch (const Error&) {
        // The libraries report a want of memory as they do damage.
        if (errno == ENOMEM) throw std::bad_alloc();
        throw;
    }
}

}  // namespace rayloom
