#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

RAYLOOM_HD float srgbToLinear(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

RAYLOOM_HD float linearToSrgb(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1.0F / 2.4F) - 0.055F;
}

/// The nearest whole number of `bits` bits to a value from 0 to 1.
RAYLOOM_HD uint32_t quantize(float value, int bits) {
    return static_cast<uint32_t>(std::rint(saturate(value) * static_cast<float>((1U << bits) - 1)));
}

}  // namespace rayloom
