#include "rayloom/image/color_encoding.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "rayloom/util/error.h"

namespace rayloom {
namespace {

constexpr Vec2 kD65 = kRec709.white;
constexpr Vec2 kAcesWhite{0.32168F, 0.33767F};
/// How OpenEXR marks CIE XYZ.
constexpr Primaries kXyz{{1, 0}, {0, 1}, {0, 0}, {1.0F / 3, 1.0F / 3}};

/// Names differ in case and punctuation from one program to the next.
std::string lettersOf(const std::string& name) {
    std::string letters;
    for (const unsigned char letter : name) {
        if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
    }
    return letters;
}

std::map<std::string, ColorEncoding> makeNames() {
    constexpr Primaries kP3{{0.68F, 0.32F}, {0.265F, 0.69F}, {0.15F, 0.06F}, kD65};
    const std::map<std::string, Primaries> gamuts{
        {"rec709", kRec709},
        {"srgb", kRec709},
        {"rec709srgb", kRec709},
        {"ap0", {{0.7347F, 0.2653F}, {0, 1}, {0.0001F, -0.077F}, kAcesWhite}},
        {"ap1", {{0.713F, 0.293F}, {0.165F, 0.83F}, {0.128F, 0.044F}, kAcesWhite}},
        {"p3d65", kP3},
        {"displayp3", kP3},
        {"rec2020", {{0.708F, 0.292F}, {0.17F, 0.797F}, {0.131F, 0.046F}, kD65}},
        {"adobergb", {kRec709.red, {0.21F, 0.71F}, kRec709.blue, kD65}},
        {"ciexyzd65", kXyz}};
    const std::map<std::string, TransferFunction> transfers{{"lin", kLinearTransfer},
                                                            {"linear", kLinearTransfer},
                                                            {"scenelinear", kLinearTransfer},
                                                            {"srgb", kSrgbTransfer},
                                                            {"srgbencoded", kSrgbTransfer},
                                                            {"g18", {1.8F}},
                                                            {"gamma18", {1.8F}},
                                                            {"g22", {2.2F}},
                                                            {"gamma22", {2.2F}},
                                                            {"g24", {2.4F}},
                                                            {"gamma24", {2.4F}}};

    std::map<std::string, ColorEncoding> names;
    for (const auto& [curve, transfer] : transfers) {
        names[curve] = {transfer};
        for (const auto& [gamut, primaries] : gamuts) names[curve + gamut] = {transfer, primaries};
    }
    for (const auto& [alias, name] : {std::pair{"acescg", "linap1"},
                                      {"aces20651", "linap0"},
                                      {"adobergb", "g22adobergb"},
                                      {"displayp3", "srgbp3d65"},
                                      {"rec709", "g24rec709"}})
        names[alias] = names.at(name);
    for (const char* name : {"data", "raw", "identity", "none", "noncolor", "unknown"})
        names[name] = {kLinearTransfer, std::nullopt};
    return names;
}

AffineD toXyz(const Primaries& primaries) {
    const auto xyz = [](Vec2 xy) { return Vec3d{xy.x, xy.y, 1.0 - xy.x - xy.y}; };
    const auto whiteOf = [&](Vec2 xy) { return xyz(xy) / double{xy.y}; };
    if (primaries.matches(kXyz)) return AffineD::identity();
    const AffineD axes = AffineD::fromColumns(xyz(primaries.red), xyz(primaries.green), xyz(primaries.blue), {});
    const AffineD cones =
        AffineD::fromColumns({0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}, {});
    const Vec3d white = whiteOf(primaries.white);
    return cones.inverse() * AffineD::scaling(cones.vector(whiteOf(kD65)) / cones.vector(white)) * cones * axes *
           AffineD::scaling(axes.inverse().vector(white));
}

}  // namespace

bool Primaries::matches(const Primaries& other) const {
    const auto near = [](Vec2 a, Vec2 b) { return std::fabs(a.x - b.x) < 1e-3F && std::fabs(a.y - b.y) < 1e-3F; };
    return near(red, other.red) && near(green, other.green) && near(blue, other.blue) && near(white, other.white);
}

float TransferFunction::toLinear(float encoded) const {
    if (gamma == 1) return encoded;
    const auto power = [&](float value) { return std::pow((value + offset) / (1 + offset), gamma); };
    // The toe is the tangent that goes through 0.
    const float knee = offset / (gamma - 1);
    if (encoded > knee) return power(encoded);
    return knee > 0 ? encoded * power(knee) / knee : 0;
}

std::optional<ColorEncoding> ColorEncoding::named(const std::string& name) {
    static const std::map<std::string, ColorEncoding> names = makeNames();
    // The older ACES configurations put families first, as in "Utility - sRGB - Texture".
    std::string letters = lettersOf(name);
    for (const std::string_view family : {"utility", "input", "generic", "acesaces"}) {
        if (letters.starts_with(family)) letters.erase(0, family == "acesaces" ? 4 : family.size());
    }
    for (const std::string_view state : {"scene", "display", "texture", "tx"}) {
        if (letters.ends_with(state)) letters.resize(letters.size() - state.size());
    }
    const auto found = names.find(letters);
    return found == names.end() ? std::nullopt : std::optional(found->second);
}

Primaries renderingPrimaries(const std::string& name) {
    return ColorEncoding::named(name).value_or(ColorEncoding{}).primaries.value_or(kRec709);
}

ColorTransform::ColorTransform(const ColorEncoding& from, const Primaries& to) : transfer_(from.transfer) {
    if (!from.primaries || from.primaries->matches(to)) return;
    const Affine matrix = (toXyz(to).inverse() * toXyz(*from.primaries)).as<float>();
    if (!matrix.isFinite()) throw Error("it is damaged: its primaries make no gamut");
    // The same gamut under another white, as ICC profiles give it, differs only by rounding.
    constexpr float kRounding = 3e-3F;
    for (int axis = 0; axis < 3; ++axis) {
        if (length(matrix.column(axis) - Affine::identity().column(axis)) > kRounding) matrix_ = matrix;
    }
}

Vec3 ColorTransform::operator()(Vec3 color) const {
    return changeGamut({transfer_.toLinear(color.x), transfer_.toLinear(color.y), transfer_.toLinear(color.z)});
}

}  // namespace rayloom
