#pragma once

#include "rayloom/film/aov.h"
#include "rayloom/math/color.h"

namespace rayloom {

/// Where a picture's colour goes, in either of its forms.
struct ColorOutput {
    /// Where colours stop, with room left for sums of them.
    static constexpr float kBrightest = 0x1p100F;

    Aov aov;
    uint32_t* words;

    RAYLOOM_HD void write(uint32_t pixel, Vec4 color) const {
        const auto byte = [](float linear) { return quantize(linearToSrgb(linear), 8); };
        if (aov == Aov::Color) {
            reinterpret_cast<Vec4*>(words)[pixel] = Vec4::from(min(color.xyz(), Vec3::all(kBrightest)), color.w);
        } else {
            words[pixel] = byte(color.x) | byte(color.y) << 8 | byte(color.z) << 16 | quantize(color.w, 8) << 24;
        }
    }
};

}  // namespace rayloom
