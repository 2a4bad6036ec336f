// Host memory for what may be large. It lies in huge pages: faulting small ones in takes longer than most work on them,
// and rays, which read a tree at random, would miss the TLB all the time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <vector>

namespace rayloom {

inline constexpr size_t kHugePage = size_t{2} << 20;

/// Uninitialised, aligned to 256 bytes or more, and for `std::free`. Throws when memory runs out.
void* allocateOnHost(size_t bytes);

template <class T> struct HostAllocator {
    using value_type = T;  // NOLINT(readability-identifier-naming)

    HostAllocator() = default;
    template <class Other> explicit HostAllocator(const HostAllocator<Other>& /*other*/) {}

    /// Less is left to the heap, which hands the same memory out again frame after frame.
    static bool isLarge(size_t count) { return count * sizeof(T) >= 4 * kHugePage; }

    T* allocate(size_t count) {
        return isLarge(count) ? static_cast<T*>(allocateOnHost(count * sizeof(T)))
                              : std::allocator<T>().allocate(count);
    }
    void deallocate(T* memory, size_t count) {
        isLarge(count) ? std::free(memory) : std::allocator<T>().deallocate(memory, count);
    }
    void construct(std::byte* /*place*/) {}
    bool operator==(const HostAllocator&) const = default;
};

template <class T> using HostVector = std::vector<T, HostAllocator<T>>;
/// Unlike other values, new bytes are uninitialised.
using HostBytes = HostVector<std::byte>;

/// A `reserve` that, like `push_back`, does not copy everything at each of many small steps.
template <class Vector> void reserveAtLeast(Vector& values, size_t count) {
    if (count > values.capacity()) values.reserve(std::max(count, 2 * values.capacity()));
}

}  // namespace rayloom
