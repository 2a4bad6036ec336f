#include <turbojpeg.h>

#include "rayloom/image/formats/decoders.h"
#include "rayloom/image/formats/metadata.h"
#include "rayloom/util/scope_exit.h"

namespace rayloom {
namespace {

/// Some cameras write whole pictures that give these warnings. `tj3GetErrorCode` is no help: after any warning, it
/// calls a fatal error one too.
bool mayBeHarmless(const std::string& message) {
    return std::ranges::any_of(std::array{"extraneous bytes", "Invalid SOS parameters", "unknown JFIF revision"},
                               [&](const char* words) { return message.find(words) != std::string::npos; });
}

/// JPEG files hold CMYK inverted, as Photoshop first wrote it.
void inksToRgb(TextureImage& image) {
    const std::span<uint8_t> values = valuesOf<uint8_t>(image);
    for (size_t texel = 0; texel < values.size() / 4; ++texel) {
        const int black = values[4 * texel + 3];
        for (size_t ink = 0; ink < 3; ++ink)
            values[3 * texel + ink] = static_cast<uint8_t>((values[4 * texel + ink] * black + 127) / 255);
    }
    image.channels = 3;
    allocate(image);
}

}  // namespace

ImageFile decodeJpeg(Bytes bytes, Reading reading) {
    tjhandle jpeg = tj3Init(TJINIT_DECOMPRESS);
    if (jpeg == nullptr) throw std::bad_alloc();
    const ScopeExit destroy([&] { tj3Destroy(jpeg); });
    // A small progressive file could otherwise take hours.
    constexpr int kMostScans = 500;
    tj3Set(jpeg, TJPARAM_SCANLIMIT, kMostScans);
    tj3Set(jpeg, TJPARAM_BOTTOMUP, 1);
    std::string warning;
    const auto check = [&](int status) {
        if (status == 0) return;
        warning = tj3GetErrorStr(jpeg);
        if (!mayBeHarmless(warning)) failAsDamaged(warning);
    };

    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    check(tj3DecompressHeader(jpeg, data, bytes.size()));
    const int space = tj3Get(jpeg, TJPARAM_COLORSPACE);
    const bool hasInks = space == TJCS_CMYK || space == TJCS_YCCK;
    const int layout = hasInks ? TJPF_CMYK : space == TJCS_GRAY ? TJPF_GRAY : TJPF_RGB;
    ImageFile file = untaggedFile(checkedImage(tj3Get(jpeg, TJPARAM_JPEGWIDTH), tj3Get(jpeg, TJPARAM_JPEGHEIGHT),
                                               tjPixelSize[layout], TexelType::Byte));
    if (tj3Get(jpeg, TJPARAM_PRECISION) != 8) throw Error("only JPEG of 8 bits can be read");

    unsigned char* profile = nullptr;
    size_t size = 0;
    const ScopeExit release([&] { tj3Free(profile); });
    tj3GetICCProfile(jpeg, &profile, &size);
    applyIccProfile(std::as_bytes(std::span(profile, size)), file);
    if (reading == Reading::Header) return file;

    allocate(file.image);
    check(tj3Decompress8(jpeg, data, bytes.size(), valuesOf<uint8_t>(file.image).data(), 0, layout));
    if (hasInks) inksToRgb(file.image);
    if (!warning.empty()) file.doubts.push_back(format("it may be damaged: {}", warning));
    return file;
}

}  // namespace rayloom
