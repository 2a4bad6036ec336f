// Numbers in few bits, for values that steer sampling and change no mean.
#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// The upper half of a float: all of its range, to within 1 part in 256.
struct BFloat16 {
    uint16_t bits;

    static RAYLOOM_HD BFloat16 nearest(float value) {
        return {static_cast<uint16_t>((floatBits(value) + 0x8000) >> 16)};
    }
    static RAYLOOM_HD BFloat16 awayFromZero(float value) {
        return {static_cast<uint16_t>((floatBits(value) + 0xffff) >> 16)};
    }
    RAYLOOM_HD float get() const { return floatFromBits(uint32_t{bits} << 16); }
};

struct BFloat16x3 {
    BFloat16 x, y, z;

    static RAYLOOM_HD BFloat16x3 nearest(Vec3 v) {
        return {BFloat16::nearest(v.x), BFloat16::nearest(v.y), BFloat16::nearest(v.z)};
    }
    RAYLOOM_HD Vec3 get() const { return {x.get(), y.get(), z.get()}; }
};

/// A unit vector, to within `kError`.
struct ByteDirection {
    static constexpr float kError = 0.007F;

    Vector3<int8_t> steps;

    static RAYLOOM_HD ByteDirection nearest(Vec3 unit) {
        return {Vec3{std::rint(unit.x * 127), std::rint(unit.y * 127), std::rint(unit.z * 127)}.as<int8_t>()};
    }
    RAYLOOM_HD Vec3 get() const { return steps.as<float>() * (1.0F / 127); }
};

}  // namespace rayloom
