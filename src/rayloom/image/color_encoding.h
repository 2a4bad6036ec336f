// What RGB numbers mean: a transfer function and a gamut.
#pragma once

#include <optional>
#include <string>

#include "rayloom/math/affine.h"

namespace rayloom {

/// CIE xy chromaticities.
struct Primaries {
    Vec2 red, green, blue, white;

    /// To the precision that files keep.
    bool matches(const Primaries& other) const;
};

inline constexpr Primaries kRec709{{0.64F, 0.33F}, {0.30F, 0.60F}, {0.15F, 0.06F}, {0.3127F, 0.3290F}};

/// A power law, with a linear toe if it has an offset, as sRGB does.
struct TransferFunction {
    float gamma = 1;
    float offset = 0;

    float toLinear(float encoded) const;
    bool operator==(const TransferFunction&) const = default;
};

inline constexpr TransferFunction kLinearTransfer{};
inline constexpr TransferFunction kSrgbTransfer{2.4F, 0.055F};

struct ColorEncoding {
    TransferFunction transfer;
    /// Unset for data, which keeps its numbers in any gamut.
    std::optional<Primaries> primaries = kRec709;

    /// By a name of OpenUSD, MaterialX or the ACES configurations, in any letter case.
    static std::optional<ColorEncoding> named(const std::string& name);
};

/// The gamut that pictures are rendered in, given its name. Rec.709 if that names none.
Primaries renderingPrimaries(const std::string& name);

/// From one encoding to linear RGB of other primaries. White stays white (Bradford adaptation).
class ColorTransform {
public:
    ColorTransform(const ColorEncoding& from, const Primaries& to);

    const TransferFunction& transfer() const { return transfer_; }
    /// Unset if the gamut stays.
    const std::optional<Affine>& matrix() const { return matrix_; }

    /// For a colour that is linear already. What the new gamut cannot hold is clipped at 0.
    Vec3 changeGamut(Vec3 linear) const { return matrix_ ? max(Vec3{}, matrix_->vector(linear)) : linear; }
    Vec3 operator()(Vec3 color) const;

private:
    TransferFunction transfer_;
    std::optional<Affine> matrix_;
};

}  // namespace rayloom
