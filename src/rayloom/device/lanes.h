// A lane group: a warp on the GPU, a loop on the CPU. A group kernel's own statements are the same
// for all lanes; what differs between lanes goes in `lanes::forEach` and lives in a `PerLane`.
#pragma once

#include <array>

#include "rayloom/device/atomics.h"

namespace rayloom {

inline constexpr uint32_t kLanes = 32;

/// How a GPU runs a kernel: in blocks of `threads`, and with few enough registers for `resident` of them to share a
/// multiprocessor. 0 leaves that to the compiler.
struct BlockShape {
    uint32_t threads, resident;
};

/// The mask of the lanes below `lane`.
RAYLOOM_HD uint32_t lanesBelow(uint32_t lane) { return static_cast<uint32_t>((uint64_t{1} << lane) - 1); }

#ifdef __CUDA_ARCH__

inline constexpr uint32_t kAllLanes = 0xffffffffU;

/// One value for each lane.
template <class T> struct PerLane {
    RAYLOOM_HD T& operator[](uint32_t /*ownLane*/) { return value; }
    RAYLOOM_HD const T& operator[](uint32_t /*ownLane*/) const { return value; }

    /// Another lane's value. Every lane must make the call, and none may write the value in the same step.
    RAYLOOM_HD T from(uint32_t lane) const {
        auto words = std::bit_cast<std::array<uint32_t, sizeof(T) / 4>>(value);
        RAYLOOM_UNROLL
        for (uint32_t& word : words) word = __shfl_sync(kAllLanes, word, static_cast<int>(lane));
        return std::bit_cast<T>(words);
    }

    T value;
};

namespace lanes {

RAYLOOM_HD uint32_t ownLane() { return threadIdx.x % kLanes; }

template <class Step> RAYLOOM_HD void forEach(const Step& step) {
    step(ownLane());
    __syncwarp();
}

/// `forEach` for the lanes in a mask. The step cannot use `from`.
template <class Step> RAYLOOM_HD void forEachIn(uint32_t mask, const Step& step) {
    if (mask >> ownLane() & 1) step(ownLane());
    __syncwarp();
}

/// The mask of the lanes for which `step` returns true.
template <class Step> RAYLOOM_HD uint32_t ballot(const Step& step) { return __ballot_sync(kAllLanes, step(ownLane())); }

/// The least of what `step` returns.
template <class Step> RAYLOOM_HD uint32_t minimum(const Step& step) {
    return __reduce_min_sync(kAllLanes, step(ownLane()));
}

/// Moves the values of the lanes in `mask` to the first lanes, in order.
template <class T> RAYLOOM_HD void compact(uint32_t mask, PerLane<T>& values) {
    uint32_t source = 0;
    RAYLOOM_UNROLL
    for (uint32_t step = kLanes / 2; step > 0; step /= 2) {
        if (__popc(mask << (kLanes - source - step)) <= ownLane()) source += step;
    }
    values.value = values.from(source);
}

/// Adds to a counter once for the whole group, and returns what it held.
template <class T> RAYLOOM_HD T add(T& counter, std::type_identity_t<T> amount) {
    return __shfl_sync(kAllLanes, ownLane() == 0 ? atomic::add(counter, amount) : 0, 0);
}

}  // namespace lanes

#else

template <class T> struct PerLane {
    T& operator[](uint32_t lane) { return values[lane]; }
    const T& operator[](uint32_t lane) const { return values[lane]; }
    const T& from(uint32_t lane) const { return values[lane]; }

    std::array<T, kLanes> values;
};

namespace lanes {

template <class Step> void forEach(const Step& step) {
    for (uint32_t lane = 0; lane < kLanes; ++lane) step(lane);
}

template <class Step> void forEachIn(uint32_t mask, const Step& step) {
    for (; mask != 0; mask &= mask - 1) step(static_cast<uint32_t>(lowestBit(mask)));
}

template <class Step> uint32_t ballot(const Step& step) {
    uint32_t mask = 0;
    forEach([&](uint32_t lane) { mask |= static_cast<uint32_t>(step(lane)) << lane; });
    return mask;
}

template <class Step> uint32_t minimum(const Step& step) {
    uint32_t least = kNone;
    forEach([&](uint32_t lane) { least = min(least, step(lane)); });
    return least;
}

template <class T> void compact(uint32_t mask, PerLane<T>& values) {
    uint32_t target = 0;
    forEachIn(mask, [&](uint32_t lane) { values[target++] = values[lane]; });
}

template <class T> T add(T& counter, std::type_identity_t<T> amount) { return atomic::add(counter, amount); }

}  // namespace lanes

#endif

/// A `PerLane` that can also be read a few lanes up or down, as whole vectors on the CPU. Past
/// either end of the group it holds no particular value.
template <class T, uint32_t Reach> struct LaneRow {
#ifdef __CUDA_ARCH__
    RAYLOOM_HD T& operator[](uint32_t /*ownLane*/) { return value; }
    RAYLOOM_HD T above(uint32_t /*ownLane*/, uint32_t distance) const {
        return __shfl_down_sync(kAllLanes, value, distance);
    }
    RAYLOOM_HD T below(uint32_t /*ownLane*/, uint32_t distance) const {
        return __shfl_up_sync(kAllLanes, value, distance);
    }

    T value;
#else
    T& operator[](size_t lane) { return values[Reach + lane]; }
    T above(size_t lane, size_t distance) const { return values[Reach + lane + distance]; }
    T below(size_t lane, size_t distance) const { return values[Reach + lane - distance]; }

    std::array<T, kLanes + 2 * Reach> values;
#endif
};

}  // namespace rayloom
