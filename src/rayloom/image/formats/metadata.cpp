#include "rayloom/image/formats/metadata.h"

#include <avif/avif.h>

#include <map>

namespace rayloom {
namespace {

float readFixedPoint(ByteReader& reader) {
    return static_cast<float>(static_cast<int32_t>(reader.bigEndian(4))) / 65536;
}

/// The value at `x` of an ICC `curv` or `para` tag.
float evaluateCurve(ByteReader tag, float x) {
    const bool isParametric = tag.text(8).starts_with("para");
    if (!isParametric) {
        const uint32_t count = tag.bigEndian(4);
        if (count < 2) return count == 0 ? x : std::pow(x, static_cast<float>(tag.bigEndian(2)) / 256);
        const float place = x * static_cast<float>(count - 1);
        tag.take(2 * static_cast<size_t>(place));
        const auto below = static_cast<float>(tag.bigEndian(2));
        return std::lerp(below, static_cast<float>(tag.bigEndian(2)), place - std::floor(place)) / 65535;
    }
    const uint32_t kind = tag.bigEndian(4) >> 16;
    constexpr std::array<size_t, 5> kParameterCounts{1, 3, 4, 5, 7};
    if (kind >= kParameterCounts.size()) return kNan;
    std::array<float, 7> parameters{1, 1};
    for (size_t i = 0; i < kParameterCounts[kind]; ++i) parameters[i] = readFixedPoint(tag);
    const auto [g, a, b, c, d, e, f] = parameters;
    const float power = std::pow(max(0.0F, a * x + b), g);
    if (kind < 3) return power + c;
    return x >= d ? power + e : c * x + f;
}

TransferFunction fitCurve(const ByteReader& tag) {
    constexpr TransferFunction kRec709Camera{1 / 0.45F, 0.099F};
    const TransferFunction power{-std::log2(evaluateCurve(tag, 0.5F))};
    for (const TransferFunction& candidate : {kLinearTransfer, kSrgbTransfer, kRec709Camera, power}) {
        const auto fits = [&](float x) { return std::fabs(candidate.toLinear(x) - evaluateCurve(tag, x)) < 2e-3F; };
        if (std::ranges::all_of(std::array{0.05F, 0.15F, 0.3F, 0.5F, 0.75F, 0.95F}, fits)) return candidate;
    }
    throw Error("its curve is no power law");
}

ColorEncoding readIccProfile(Bytes profile) {
    constexpr size_t kSpaceOffset = 16;
    constexpr size_t kTagsOffset = 128;
    std::map<std::string_view, size_t> offsets;
    ByteReader table(profile, kTagsOffset);
    for (uint32_t count = table.bigEndian(4); count > 0; --count) {
        const std::string_view name = table.text(4);
        offsets[name] = table.bigEndian(4);
        table.take(4);
    }
    const auto tag = [&](std::string_view name, size_t skipped = 0) {
        if (!offsets.contains(name)) throw Error("it has no {}", name);
        return ByteReader(profile, offsets[name] + skipped);
    };
    if (ByteReader(profile, kSpaceOffset).text(4) == "GRAY") return {fitCurve(tag("kTRC"))};

    const auto colorant = [&](std::string_view name) {
        ByteReader numbers = tag(name, 8);
        return Vec3{readFixedPoint(numbers), readFixedPoint(numbers), readFixedPoint(numbers)};
    };
    const auto xy = [](Vec3 xyz) { return Vec2{xyz.x, xyz.y} * (1 / (xyz.x + xyz.y + xyz.z)); };
    const Vec3 red = colorant("rXYZ");
    const Vec3 green = colorant("gXYZ");
    const Vec3 blue = colorant("bXYZ");
    return {fitCurve(tag("gTRC")), Primaries{xy(red), xy(green), xy(blue), xy(red + green + blue)}};
}

Wrap wrapNamed(std::string_view name) {
    if (name.starts_with("periodic") || name == "repeat") return Wrap::Repeat;
    if (name == "mirror") return Wrap::Mirror;
    return name == "clamp" ? Wrap::Clamp : Wrap::Black;
}

}  // namespace

ImageFile untaggedFile(TextureImage image) {
    const bool isSrgb = image.type == TexelType::Byte && image.channels >= 3;
    return {std::move(image), {isSrgb ? kSrgbTransfer : kLinearTransfer}};
}

void applyIccProfile(Bytes profile, ImageFile& file) {
    if (profile.empty()) return;
    try {
        file.encoding = readIccProfile(profile);
    } catch (const Error&) {
        file.unreadEncoding = "ICC profile";
    }
}

void applyCicp(int primaries, int transfer, ImageFile& file) {
    std::array<float, 8> xy{};
    avifColorPrimariesGetValues(static_cast<avifColorPrimaries>(primaries), xy.data());
    file.encoding = {kSrgbTransfer, Primaries{{xy[0], xy[1]}, {xy[2], xy[3]}, {xy[4], xy[5]}, {xy[6], xy[7]}}};
    switch (transfer) {
    case AVIF_TRANSFER_CHARACTERISTICS_LINEAR: file.encoding.transfer = kLinearTransfer; break;
    case AVIF_TRANSFER_CHARACTERISTICS_BT470M: file.encoding.transfer = {2.2F}; break;
    case AVIF_TRANSFER_CHARACTERISTICS_BT470BG: file.encoding.transfer = {2.8F}; break;
    case AVIF_TRANSFER_CHARACTERISTICS_LOG100:
    case AVIF_TRANSFER_CHARACTERISTICS_LOG100_SQRT10:
    case AVIF_TRANSFER_CHARACTERISTICS_SMPTE428:
    case AVIF_TRANSFER_CHARACTERISTICS_PQ:
    case AVIF_TRANSFER_CHARACTERISTICS_HLG:
        file.encoding.primaries = kRec709;
        file.unreadEncoding = "HDR or log encoding";
        break;
    default: break;  // Stills that are tagged with a video curve were made on an sRGB screen.
    }
}

void applyWrapModes(std::string_view modes, ImageFile& file) {
    const size_t comma = modes.find(',');
    file.wrapS = wrapNamed(modes.substr(0, comma));
    file.wrapT = comma == std::string_view::npos ? file.wrapS : wrapNamed(modes.substr(comma + 1));
}

}  // namespace rayloom
