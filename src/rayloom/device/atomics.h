// Atomic operations on device memory. They order nothing by themselves: the fences do.
#pragma once

#include <atomic>

#include "rayloom/math/scalar.h"

namespace rayloom::atomic {

#ifdef __CUDA_ARCH__

RAYLOOM_HD uint32_t add(uint32_t& target, uint32_t value) { return atomicAdd(&target, value); }
RAYLOOM_HD uint64_t add(uint64_t& target, uint64_t value) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(&target), value);
}
RAYLOOM_HD uint32_t exchange(uint32_t& target, uint32_t value) { return atomicExch(&target, value); }

/// Returns what `target` held; it was replaced if that equals `expected`.
RAYLOOM_HD uint64_t compareExchange(uint64_t& target, uint64_t expected, uint64_t value) {
    return atomicCAS(reinterpret_cast<unsigned long long*>(&target), expected, value);
}

/// Returns what `target` held.
RAYLOOM_HD uint64_t lower(uint64_t& target, uint64_t value) {
    return atomicMin(reinterpret_cast<unsigned long long*>(&target), value);
}

RAYLOOM_HD void lower(uint32_t& target, uint32_t value) { atomicMin(&target, value); }
RAYLOOM_HD uint32_t peek(uint32_t& target) { return __ldcg(&target); }

#if __CUDA_ARCH__ >= 900
/// Between a write and the atomic that publishes it.
RAYLOOM_HD void releaseFence() { asm volatile("fence.release.gpu;" ::: "memory"); }
/// Between that atomic and the read.
RAYLOOM_HD void acquireFence() { asm volatile("fence.acquire.gpu;" ::: "memory"); }
#else
RAYLOOM_HD void releaseFence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
RAYLOOM_HD void acquireFence() { releaseFence(); }
#endif

#else

// On x86 every read-modify-write is a full barrier anyway, so these may as well say so.
inline uint32_t add(uint32_t& target, uint32_t value) { return std::atomic_ref(target).fetch_add(value); }
inline uint64_t add(uint64_t& target, uint64_t value) { return std::atomic_ref(target).fetch_add(value); }
inline uint32_t exchange(uint32_t& target, uint32_t value) { return std::atomic_ref(target).exchange(value); }

inline uint32_t peek(uint32_t& target) { return std::atomic_ref(target).load(std::memory_order_relaxed); }

inline uint64_t compareExchange(uint64_t& target, uint64_t expected, uint64_t value) {
    std::atomic_ref(target).compare_exchange_strong(expected, value);
    return expected;
}

template <class T> T lower(T& target, T value) {
    const std::atomic_ref<T> shared(target);
    T seen = shared.load(std::memory_order_relaxed);
    while (value < seen && !shared.compare_exchange_weak(seen, value)) {
    }
    return seen;
}

inline void releaseFence() {}
inline void acquireFence() {}

#endif

}  // namespace rayloom::atomic
