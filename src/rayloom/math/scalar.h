// Scalar helpers that mean the same on the host and on the GPU.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#ifdef __CUDACC__
#define RAYLOOM_HD __host__ __device__ __forceinline__
#else
#define RAYLOOM_HD inline
#endif

// Loops that index small arrays must unroll, or the arrays leave the registers.
#ifdef __CUDA_ARCH__
#define RAYLOOM_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define RAYLOOM_UNROLL
#else
#define RAYLOOM_UNROLL _Pragma("GCC unroll 16")
#endif

namespace rayloom {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
inline constexpr float kPi = std::numbers::pi_v<float>;
/// The index or id of nothing.
inline constexpr uint32_t kNone = 0xffffffffU;

RAYLOOM_HD uint32_t floatBits(float value) { return std::bit_cast<uint32_t>(value); }
RAYLOOM_HD float floatFromBits(uint32_t bits) { return std::bit_cast<float>(bits); }

template <class T> RAYLOOM_HD T min(T a, T b) { return b < a ? b : a; }
template <class T> RAYLOOM_HD T max(T a, T b) { return b > a ? b : a; }
#ifdef __CUDA_ARCH__
// One instruction each. On both devices a NaN in `b` gives `a`.
RAYLOOM_HD float min(float a, float b) { return fminf(a, b); }
RAYLOOM_HD float max(float a, float b) { return fmaxf(a, b); }
#endif

/// A NaN gives `low`.
template <class T> RAYLOOM_HD T clamp(T value, T low, T high) { return min(high, max(low, value)); }
template <class T> RAYLOOM_HD T square(T value) { return value * value; }
template <class T> RAYLOOM_HD T mix(T a, T b, float weight) { return a + (b - a) * weight; }
template <class T> RAYLOOM_HD T divideUp(T a, T b) { return (a + b - 1) / b; }
RAYLOOM_HD float saturate(float value) { return clamp(value, 0.0F, 1.0F); }
RAYLOOM_HD float safeSqrt(float value) { return std::sqrt(max(0.0F, value)); }

template <class T> RAYLOOM_HD void swapIf(bool condition, T& a, T& b) {
    const T first = condition ? b : a;
    b = condition ? a : b;
    a = first;
}

RAYLOOM_HD int countBits(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __popc(bits);
#else
    return std::popcount(bits);
#endif
}

/// `bits` must not be zero.
RAYLOOM_HD int lowestBit(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(bits)) - 1;
#else
    return std::countr_zero(bits);
#endif
}

/// `bits` must not be zero.
RAYLOOM_HD int highestBit(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return 31 - __clz(static_cast<int>(bits));
#else
    return 31 - std::countl_zero(bits);
#endif
}

RAYLOOM_HD uint32_t reverseBits(uint32_t bits) {
#ifdef __CUDA_ARCH__
    return __brev(bits);
#else
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0fU);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    return (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
#endif
}

/// 1 / value, to within one unit in the last place. On the GPU, subnormal numbers count as zero.
RAYLOOM_HD float reciprocal(float value) {
#ifdef __CUDA_ARCH__
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
#else
    return 1.0F / value;
#endif
}

RAYLOOM_HD float inverseSqrt(float value) {
#ifdef __CUDA_ARCH__
    return rsqrtf(value);
#else
    return 1.0F / std::sqrt(value);
#endif
}

/// a * b - c * d, with its exact sign and no cancellation (on the GPU, by Kahan's method).
RAYLOOM_HD float differenceOfProducts(float a, float b, float c, float d) {
#ifdef __CUDA_ARCH__
    const float rounded = __fmul_rn(c, d);
    return __fadd_rn(__fmaf_rn(a, b, -rounded), __fmaf_rn(-c, d, rounded));
#else
    return static_cast<float>(double{a} * b - double{c} * d);
#endif
}

/// Spreads every input bit over the whole result.
RAYLOOM_HD uint32_t hash(uint32_t value) {
    value = (value ^ value >> 16) * 0x21f0aaadU;
    value = (value ^ value >> 15) * 0x735a2d97U;
    return value ^ value >> 15;
}

RAYLOOM_HD uint32_t hash(uint32_t seed, uint32_t value) {
    return hash((seed * 0x9e3779b1U + 0x7f4a7c15U) ^ hash(value));
}

/// Maps random bits to [0, 1).
RAYLOOM_HD float unitFloat(uint32_t bits) { return static_cast<float>(bits >> 8) * 0x1p-24F; }

/// Which of `count` equal parts of [0, 1] a value is in.
RAYLOOM_HD uint32_t cellOf(float value, uint32_t count) {
    return min(static_cast<uint32_t>(saturate(value) * static_cast<float>(count)), count - 1);
}

/// The last index in [0, count) whose `valueAt` is at most `value`. Values ascend, and the first qualifies.
template <class T, class ValueAt> RAYLOOM_HD uint32_t findInterval(uint32_t count, T value, ValueAt valueAt) {
    uint32_t first = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        first += valueAt(first + half) <= value ? half : 0;
        count -= half;
    }
    return first;
}

/// The position in its array that a typed id names.
template <class Id> RAYLOOM_HD uint32_t indexOf(Id id) { return static_cast<uint32_t>(id); }

}  // namespace rayloom
