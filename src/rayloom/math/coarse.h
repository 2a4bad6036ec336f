// Numbers in few bits, for values that steer sampling and change no mean.
#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// The upper half of a float: all of its range, to within 1 part in 256.
struct Coarse {
    uint16_t bits;

    static HOST_DEVICE Coarse nearest(float value) {
        return {static_cast<uint16_t>((floatBits(value) + 0x8000) >> 16)};
    }
    static HOST_DEVICE Coarse awayFromZero(float value) {
        return {static_cast<uint16_t>((floatBits(value) + 0xffff) >> 16)};
    }
    HOST_DEVICE float get() const { return floatFromBits(uint32_t{bits} << 16); }
};

struct CoarseVec3 {
    Coarse x, y, z;

    static HOST_DEVICE CoarseVec3 nearest(Vec3 v) {
        return {Coarse::nearest(v.x), Coarse::nearest(v.y), Coarse::nearest(v.z)};
    }
    HOST_DEVICE Vec3 get() const { return {x.get(), y.get(), z.get()}; }
};

/// A unit vector, to within `kError`.
struct ByteDirection {
    static constexpr float kError = 0.007F;

    Vector3<int8_t> steps;

    static HOST_DEVICE ByteDirection nearest(Vec3 unit) {
        return {Vec3{std::rint(unit.x * 127), std::rint(unit.y * 127), std::rint(unit.z * 127)}.as<int8_t>()};
    }
    HOST_DEVICE Vec3 get() const { return steps.as<float>() * (1.0F / 127); }
};

}  // namespace rayloom
