// From radiance to what a screen can show.
#pragma once

#include <array>

#include "rayloom/math/vector.h"

namespace rayloom::job {

enum class ToneCurve : uint8_t { Clip, Reinhard, Soft, Filmic };

/// In the order of `ToneCurve`.
inline constexpr std::array kToneCurveNames{"clip", "reinhard", "soft", "filmic"};

struct Tone {
    float stops = 0;
    ToneCurve curve = ToneCurve::Clip;

    /// For a linear colour that has had its `stops`. Whatever stays above 1 is clipped.
    Vec3 curved(Vec3 exposed) const {
        constexpr float kBrightest = 1e15F;
        const Vec3 one = Vec3::all(1.0F);
        const Vec3 color = min(exposed, Vec3::all(kBrightest));
        switch (curve) {
        case ToneCurve::Clip: break;
        case ToneCurve::Reinhard: return color / (one + color);
        case ToneCurve::Soft: {
            // The brightest channel bends towards 1 with no kink, and what it loses turns the colour white, as
            // in the highlights of the Khronos PBR Neutral curve.
            constexpr float kKnee = 0.6F;
            constexpr float kWhitening = 0.15F;
            const float peak = maxComponent(color);
            if (peak <= kKnee) break;
            const float bent = 1 - square(1 - kKnee) / (peak + 1 - 2 * kKnee);
            return mix(Vec3::all(bent), color * (bent / peak), 1 / (1 + kWhitening * (peak - bent)));
        }
        case ToneCurve::Filmic: {
            // Narkowicz's fit of the ACES curve.
            const Vec3 x = color * 0.6F;
            return x * (x * 2.51F + one * 0.03F) / (x * (x * 2.43F + one * 0.59F) + one * 0.14F);
        }
        }
        return color;
    }

    bool operator==(const Tone&) const = default;
};

}  // namespace rayloom::job
