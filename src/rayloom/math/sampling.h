// Low-discrepancy numbers, and maps from the unit square to other shapes.
#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// Owen-scrambled Sobol points, shuffled anew for each pair of dimensions (Burley 2020).
class Sampler {
public:
    struct Bits {
        uint32_t x, y;
    };

    /// `stream` decorrelates pixels and bounces; `index` counts a pixel's samples.
    RAYLOOM_HD Sampler(uint32_t stream, uint32_t index) : stream_(stream), reversedIndex_(reverseBits(index)) {}

    RAYLOOM_HD Bits nextBits() {
        stream_ = hash(stream_ + 0x68bc21ebU);
        const uint32_t index = reverseBits(scramble(reversedIndex_, stream_));
        const uint32_t seed = hash(stream_ ^ 0x02e5be93U);
        return {reverseBits(scramble(index, seed)), reverseBits(scramble(pascal(index), hash(seed)))};
    }

    RAYLOOM_HD Vec2 next() {
        const Bits bits = nextBits();
        return {unitFloat(bits.x), unitFloat(bits.y)};
    }

private:
    /// A Laine-Karras permutation: each bit depends only on those below it.
    static RAYLOOM_HD uint32_t scramble(uint32_t bits, uint32_t seed) {
        bits ^= bits * 0x3d20adeaU;
        bits = (bits + seed) * (seed >> 16 | 1U);
        bits ^= bits * 0x05526c56U;
        return bits ^ bits * 0x53a22864U;
    }

    /// Sobol's second generator matrix is Pascal's triangle modulo 2, which factors into five steps.
    static RAYLOOM_HD uint32_t pascal(uint32_t bits) {
        bits ^= bits >> 1 & 0x55555555U;
        bits ^= bits >> 2 & 0x33333333U;
        bits ^= bits >> 4 & 0x0f0f0f0fU;
        bits ^= bits >> 8 & 0x00ff00ffU;
        return bits ^ bits >> 16;
    }

    uint32_t stream_;
    uint32_t reversedIndex_;
};

/// The point `turns` of the way round the unit circle.
RAYLOOM_HD Vec2 onCircle(float turns) {
    Vec2 point{};
#ifdef __CUDA_ARCH__
    // The fast ones are good to 4e-7 within half a turn of zero.
    __sincosf(2.0F * kPi * (turns - std::rint(turns)), &point.y, &point.x);
#else
    point = {std::cos(2.0F * kPi * turns), std::sin(2.0F * kPi * turns)};
#endif
    return point;
}

RAYLOOM_HD Vec2 sampleDisk(Vec2 u) { return onCircle(u.y) * std::sqrt(u.x); }

RAYLOOM_HD Vec3 sampleCosineHemisphere(Vec2 u) {
    const Vec2 disk = sampleDisk(u);
    return {disk.x, disk.y, safeSqrt(1.0F - u.x)};
}

/// Uniform in the cone about +Z. `height` is 1 - cos(half angle), which keeps narrow cones precise.
RAYLOOM_HD Vec3 sampleCone(Vec2 u, float height) {
    const float drop = u.x * height;
    const Vec2 ring = onCircle(u.y) * safeSqrt(drop * (2.0F - drop));
    return {ring.x, ring.y, 1.0F - drop};
}

RAYLOOM_HD float conePdf(float height) { return 1.0F / (2.0F * kPi * height); }

/// Barycentric coordinates, uniform by area.
RAYLOOM_HD Vec2 sampleTriangle(Vec2 u) {
    const float root = std::sqrt(u.x);
    return {root * (1.0F - u.y), root * u.y};
}

/// The power heuristic's weight for the technique with density `pdf`, which may be infinite.
RAYLOOM_HD float misWeight(float pdf, float otherPdf) {
    return pdf == kInfinity ? 1.0F : 1.0F / (1.0F + square(otherPdf / pdf));
}

}  // namespace rayloom
