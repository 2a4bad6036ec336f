// Where a ray keeps the children that it has yet to visit.
#pragma once

#include "rayloom/bvh/ray.h"
#include "rayloom/bvh/traverse/box_test.h"

namespace rayloom::bvh {

/// Real scenes use under half of it. A ray that would overflow it is traced without one.
inline constexpr uint32_t kStackSize = 64;

// Markers that lie on a stack among the references.
inline constexpr uint32_t kLeaveInstance = kEmptyRef - 1;
inline constexpr uint32_t kDone = kEmptyRef - 2;

using ChildRefs = std::array<uint32_t, kWidth>;

#ifdef __CUDACC__

/// With `Culls`, entries keep their distance, and those beyond the closest hit so far are skipped. That
/// pays where a warp's rays run side by side. For scattered rays, one lane's skipping holds up the rest.
template <HitMode Mode, bool Culls = Mode == HitMode::Closest> class Stack {
    using Entry = std::conditional_t<Culls, uint2, uint32_t>;

public:
    /// Apart from this class, which would otherwise follow it out of the registers.
    using Storage = std::array<Entry, kStackSize>;

    RAYLOOM_HD explicit Stack(Storage& storage) : bytes_(reinterpret_cast<char*>(&storage)) {}

    RAYLOOM_HD void reset() {
        top_ = 0;
        push(kDone);
    }

    RAYLOOM_HD void push(uint32_t ref, [[maybe_unused]] Distance distance = 0) {
        if constexpr (Culls) {
            *reinterpret_cast<uint2*>(bytes_ + top_) = {ref, distance};
        } else {
            *reinterpret_cast<uint32_t*>(bytes_ + top_) = ref;
        }
        top_ += sizeof(Entry);
    }

    RAYLOOM_HD uint32_t pop([[maybe_unused]] Distance limit) {
        for (;;) {
            top_ -= sizeof(Entry);
            if constexpr (!Culls) {
                return *reinterpret_cast<uint32_t*>(bytes_ + top_);
            } else if (const uint2 entry = *reinterpret_cast<uint2*>(bytes_ + top_); entry.y <= limit) {
                return entry.x;
            }
        }
    }

    /// Keeps a node's children that lie within `limit`, and gives whatever is next: `kDone` on overflow.
    RAYLOOM_HD uint32_t descend(ChildDistances distances, ChildRefs refs, Distance limit) {
        const auto order = [&](int a, int b) {
            const bool swap = distances[b] < distances[a];
            swapIf(swap, distances[a], distances[b]);
            swapIf(swap, refs[a], refs[b]);
        };
        order(0, 1);
        order(2, 3);
        order(0, 2);
        if constexpr (Mode == HitMode::Closest) {
            order(1, 3);
            order(1, 2);
        }
        RAYLOOM_UNROLL
        for (int slot = kWidth - 1; slot > 0; --slot) {
            if (distances[slot] <= limit) push(refs[slot], distances[slot]);
        }
        const uint32_t next = distances[0] <= limit ? refs[0] : pop(limit);
        return hasOverflowed() ? kDone : next;
    }

    RAYLOOM_HD bool hasOverflowed() const { return top_ > (kStackSize - kWidth) * sizeof(Entry); }

private:
    char* bytes_;
    /// In bytes, which saves scaling it for each push and pop.
    uint32_t top_ = 0;
};

#else

/// Sorts and pushes a node's children with no branch, since no predictor could guess them.
template <HitMode Mode> class Stack {
public:
    using Storage = std::array<uint32_t, kStackSize>;

    explicit Stack(Storage& storage) : entries_(storage.data()) {}

    void reset() {
        size_ = 0;
        push(kDone);
    }
    void push(uint32_t ref) { entries_[size_++] = ref; }
    uint32_t pop(Distance /*limit*/) { return entries_[--size_]; }

    uint32_t descend(const ChildDistances& distances, const ChildRefs& refs, Distance limit) {
        const auto signs = [](__m128i lanes) {
            return static_cast<uint32_t>(_mm_movemask_ps(_mm_castsi128_ps(lanes)));
        };
        // Those beyond the limit turn negative like the misses, and the slot's number breaks ties.
        auto keys = std::bit_cast<__m128i>(distances);
        keys = ((keys | _mm_cmpgt_epi32(keys, _mm_set1_epi32(static_cast<int>(limit)))) & _mm_set1_epi32(~3)) |
               _mm_setr_epi32(0, 1, 2, 3);
        const uint32_t comparisons = signs(_mm_cmpgt_epi32(keys, _mm_shuffle_epi32(keys, 0b00'11'10'01))) |
                                     (signs(_mm_cmpgt_epi32(keys, _mm_shuffle_epi32(keys, 0b01'00'11'10))) & 3) << 4;
        const __m128i sorted =
            _mm_shuffle_epi8(std::bit_cast<__m128i>(refs), std::bit_cast<__m128i>(kDescendingOrders[comparisons]));
        const size_t size = size_ + (kWidth - 1) - countBits(signs(keys));
        _mm_storeu_si128(reinterpret_cast<__m128i*>(entries_ + size_), sorted);
        size_ = size;
        return __builtin_expect(hasOverflowed(), 0) != 0 ? kDone : entries_[size];
    }

    bool hasOverflowed() const { return size_ >= kStackSize - kWidth; }

private:
    /// Byte shuffles by which of 0>1, 1>2, 2>3, 3>0, 0>2 and 1>3 hold.
    static constexpr auto kDescendingOrders = [] {
        std::array<std::array<uint8_t, 16>, 64> orders{};
        for (uint32_t bits = 0; bits < orders.size(); ++bits) {
            std::array<uint32_t, kWidth> places{};
            for (uint32_t i = 0; i < 6; ++i) ++places[(bits >> i & 1) != 0 ? (i + 1 + i / 4) % 4 : i % 4];
            for (uint8_t byte = 0; byte < 16; ++byte) orders[bits][4 * places[byte / 4] + byte % 4] = byte;
        }
        return orders;
    }();

    uint32_t* entries_;
    size_t size_ = 0;
};

#endif

}  // namespace rayloom::bvh
