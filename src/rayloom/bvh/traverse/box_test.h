// One ray against a node's four boxes.
#pragma once

#ifndef __CUDACC__
#include <immintrin.h>
#endif

#include "rayloom/bvh/load_record.h"
#include "rayloom/bvh/node.h"

namespace rayloom::bvh {

/// The bits of the t at which a ray enters a box, with the sign bit set if it misses. As integers these
/// order as the distances do, with misses last, so one comparison rejects both a miss and a far box.
using Distance = uint32_t;
#ifdef __CUDACC__
using ChildDistances = std::array<Distance, kWidth>;
#else
using ChildDistances = Distance __attribute__((vector_size(kWidth * sizeof(Distance))));
#endif

/// The factor by which rounding can make a box seem to start after it ends.
inline constexpr float kDistanceSlack = 1.0F + 0x1p-20F;

/// The farthest `Distance` that matters to a ray that ends at `tMax`, which is not negative.
RAYLOOM_HD Distance distanceLimit(float tMax) { return floatBits(tMax) + 16; }

/// A slope too small to matter stands in for zero, which keeps infinities out of the box test.
RAYLOOM_HD Vec3 inverseDirection(Vec3 direction) {
    const float least = maxComponent(abs(direction)) * 0x1p-40F;
    const auto invert = [&](float d) { return reciprocal(std::copysign(max(std::fabs(d), least), d)); };
    return {invert(direction.x), invert(direction.y), invert(direction.z)};
}

#ifdef __CUDACC__

/// Boxes are tested from t = 0: the clamp to zero is free, and one to `tMin` would not be.
class BoxRay {
public:
    BoxRay() = default;

    RAYLOOM_HD BoxRay(Vec3 origin, Vec3 direction) : origin_(origin), inverse_(inverseDirection(direction)) {
        const auto weights = [](float d) { return std::signbit(d) ? kHighPlane : kLowPlane; };
        frontWeights_ = {weights(direction.x), weights(direction.y), weights(direction.z)};
    }

    RAYLOOM_HD ChildDistances enter(const Node& node) const {
        ChildDistances result{};
#ifdef __CUDA_ARCH__
        const Vec3 step = node.cell * inverse_;
        const Vec3 start = (node.origin - origin_) * inverse_;
        RAYLOOM_UNROLL
        for (int slot = 0; slot < kWidth; ++slot) {
            // One dot product of bytes picks the plane that faces the ray and drops it into a float's
            // mantissa. It runs on the multiply-add units, while the sort keeps the integer ones busy.
            const auto reach = [&](int axis, uint32_t weights) {
                const uint32_t word = node.planes[axis][slot / 2];
                const uint32_t bias = floatBits(Node::kPlaneBias);
                const uint32_t plane = slot % 2 == 0 ? __dp2a_lo(weights, word, bias) : __dp2a_hi(weights, word, bias);
                return __float_as_int(fmaf(floatFromBits(plane), step[axis], start[axis]));
            };
            const auto front = [&](int axis) { return reach(axis, frontWeights_[axis]); };
            const auto back = [&](int axis) { return reach(axis, frontWeights_[axis] ^ (kLowPlane | kHighPlane)); };
            // Hopper compares three integers at once, but only two floats.
            const int enters = __vimax3_s32_relu(front(0), front(1), front(2));
            const int leaves = __vimin3_s32(back(0), back(1), back(2));
            result[slot] =
                enters | (floatBits(fmaf(__int_as_float(leaves), kDistanceSlack, -__int_as_float(enters))) & 1U << 31);
        }
#endif
        return result;
    }

private:
    static constexpr uint32_t kLowPlane = 256;
    static constexpr uint32_t kHighPlane = 256 << 16;

    Vec3 origin_;
    Vec3 inverse_;
    Vector3<uint32_t> frontWeights_;
};

#else

class BoxRay {
public:
    BoxRay() = default;

    BoxRay(Vec3 origin, Vec3 direction) {
        const Vec3 inverse = inverseDirection(direction);
        origin_ = _mm_setr_ps(origin.x, origin.y, origin.z, 0);
        inverse_ = _mm_setr_ps(inverse.x, inverse.y, inverse.z, 0);
        RAYLOOM_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            // Takes byte 2i, or 2i + 1, to byte 1 of lane i, and clears the rest.
            const __m128i lowPlanes = _mm_setr_epi32(~0x7f7fff7f, ~0x7f7ffd7f, ~0x7f7ffb7f, ~0x7f7ff97f);
            const __m128i front = lowPlanes | _mm_set1_epi32(static_cast<int>(floatBits(direction[axis]) >> 31 << 8));
            shuffles_[axis] = {front, front ^ _mm_set1_epi32(0x100)};
        }
    }

    ChildDistances enter(const Node& node) const {
        // The fourth lanes are not used. Left as plane bytes, one could be subnormal, which is slow.
        const __m128 steps = _mm_blend_ps(_mm_loadu_ps(&node.cell.x), inverse_, 0b1000) * inverse_;
        const __m128 starts = (_mm_loadu_ps(&node.origin.x) - origin_) * inverse_;
        const auto slab = [&]<int Axis>() {
            const auto reach = [&](__m128i shuffle) {
                const __m128 planes =
                    _mm_or_ps(_mm_castsi128_ps(_mm_shuffle_epi8(_mm_loadu_si64(&node.planes[Axis]), shuffle)),
                              _mm_set1_ps(Node::kPlaneBias));
                return _mm_castps_si128(planes * _mm_shuffle_ps(steps, steps, Axis * 0x55) +
                                        _mm_shuffle_ps(starts, starts, Axis * 0x55));
            };
            return Sides{reach(shuffles_[Axis].front), reach(shuffles_[Axis].back)};
        };
        const Sides x = slab.operator()<0>();
        const Sides y = slab.operator()<1>();
        const Sides z = slab.operator()<2>();
        const __m128 enters = _mm_castsi128_ps(
            _mm_max_epi32(_mm_max_epi32(x.front, y.front), _mm_max_epi32(z.front, _mm_setzero_si128())));
        const __m128 leaves = _mm_castsi128_ps(_mm_min_epi32(_mm_min_epi32(x.back, y.back), z.back));
        return std::bit_cast<ChildDistances>(
            _mm_or_ps(enters, _mm_and_ps(leaves * kDistanceSlack - enters, _mm_set1_ps(-0.0F))));
    }

private:
    struct Sides {
        __m128i front, back;
    };

    __m128 origin_;
    __m128 inverse_;
    std::array<Sides, 3> shuffles_;
};

#endif

}  // namespace rayloom::bvh
