// The first stages of a build: bounds of the references' centres, then sort keys.
#pragma once

#include "rayloom/bvh/build/prim_ref.h"
#include "rayloom/device/lanes.h"
#include "rayloom/device/sort_arrays.h"

namespace rayloom::bvh {

/// A box as six integers that only ever go down, for atomics. With all bits set, it is empty.
struct AtomicBox {
    std::array<uint32_t, 6> sides;

    static RAYLOOM_HD uint32_t encode(const Box& box, int side) {
        const uint32_t bits = floatBits(side < 3 ? box.lo[side] : -box.hi[side - 3]);
        return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
    }
    static RAYLOOM_HD float decode(uint32_t side) {
        return floatFromBits(side >> 31 != 0 ? side & ~(1U << 31) : ~side);
    }

    RAYLOOM_HD Box box() const {
        return {{decode(sides[0]), decode(sides[1]), decode(sides[2])},
                {-decode(sides[3]), -decode(sides[4]), -decode(sides[5])}};
    }
};

/// Bounds of centres, being tighter than those of boxes, waste no key bits.
struct BoundCenters {
    const PrimRef* primRefs;
    std::span<const BatchEntry> batch;
    AtomicBox* bounds;

    /// References a lane, so that big trees queue fewer atomics on their one box.
    static constexpr uint32_t kRun = 4;

    RAYLOOM_HD void operator()(uint32_t first) const {
        const uint32_t begin = first * kRun;
        const uint32_t end = min(batch.back().first, begin + kLanes * kRun);
        if (begin >= end) return;
        // Each lane joins its references while they are of one tree. An empty box's centre is NaN, which is ignored.
        const uint32_t lastEntry = primRefs[end - 1].entry;
        PerLane<Box> centers;
        lanes::forEach([&](uint32_t lane) {
            centers[lane] = Box::empty();
            const uint32_t runEnd = min(end, begin + (lane + 1) * kRun);
            for (uint32_t i = begin + lane * kRun; i < runEnd; ++i) {
                centers[lane].grow(primRefs[i].box().center());
                if (primRefs[i].entry == lastEntry || (i + 1 < runEnd && primRefs[i + 1].entry == primRefs[i].entry))
                    continue;
                RAYLOOM_UNROLL
                for (int side = 0; side < 6; ++side)
                    atomic::lower(bounds[primRefs[i].entry].sides[side], AtomicBox::encode(centers[lane], side));
                centers[lane] = Box::empty();
            }
        });
        // What is left belongs to the last tree, which for most groups is the only one.
        PerLane<uint32_t> sides{};
        RAYLOOM_UNROLL
        for (int side = 0; side < 6; ++side) {
            const uint32_t least =
                lanes::minimum([&](uint32_t lane) { return AtomicBox::encode(centers[lane], side); });
            lanes::forEachIn(1U << side, [&](uint32_t lane) { sides[lane] = least; });
        }
        lanes::forEachIn(lanesBelow(6), [&](uint32_t lane) {
            // Most groups of a big tree have nothing to add, and reads do not queue up as atomics do.
            if (sides[lane] < atomic::peek(bounds[lastEntry].sides[lane]))
                atomic::lower(bounds[lastEntry].sides[lane], sides[lane]);
        });
    }
};

inline constexpr int kMortonBits = 63;

/// Interleaves 21 bits an axis of a point in the unit cube.
RAYLOOM_HD uint64_t mortonCode(Vec3 point) {
    const auto spread = [](float coordinate) {
        uint64_t bits = static_cast<uint32_t>(clamp(coordinate * 0x1p21F, 0.0F, 0x1p21F - 1.0F));
        bits = (bits | bits << 32) & 0x001f00000000ffffU;
        bits = (bits | bits << 16) & 0x001f0000ff0000ffU;
        bits = (bits | bits << 8) & 0x100f00f00f00f00fU;
        bits = (bits | bits << 4) & 0x10c30c30c30c30c3U;
        return (bits | bits << 2) & 0x1249249249249249U;
    };
    return spread(point.x) << 2 | spread(point.y) << 1 | spread(point.z);
}

/// Gives each tree of a batch a stretch of key space in proportion to its size: `first << spareBits`
/// plus as much Morton code as fits. One short sort then orders all trees at once.
struct EncodeKeys {
    const PrimRef* primRefs;
    std::span<const BatchEntry> batch;
    const AtomicBox* bounds;
    int spareBits;
    SortArrays out;

    RAYLOOM_HD void operator()(uint32_t i) const {
        out.values[i] = i;
        out.keys[i] = i < batch.back().first ? keyOf(primRefs[i]) : ~uint64_t{0};
    }

    RAYLOOM_HD uint64_t keyOf(const PrimRef& primRef) const {
        const uint32_t first = batch[primRef.entry].first;
        const int bits = highestBit(batch[primRef.entry + 1].first - first) + spareBits;
        const Box centers = bounds[primRef.entry].box();
        const uint64_t code = mortonCode((primRef.box().center() - centers.lo) / maxComponent(centers.extent()));
        return (uint64_t{first} << spareBits) + (code >> (kMortonBits - bits));
    }
};

}  // namespace rayloom::bvh
