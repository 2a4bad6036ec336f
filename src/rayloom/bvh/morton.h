// The first stages of a build: bounds of the items' centres, then sort keys.
#pragma once

#include "rayloom/bvh/node.h"
#include "rayloom/device/lanes.h"

namespace rayloom::bvh {

/// What a tree is built from: a box, and the reference that its parent will hold for it.
struct alignas(16) Item {
    Vec3 lo;
    uint32_t ref;
    Vec3 hi;
    /// Its tree's entry in the batch.
    uint32_t entry;

    static HOST_DEVICE Item of(const Box& box, uint32_t ref, uint32_t entry = 0) { return {box.lo, ref, box.hi, entry}; }
    HOST_DEVICE Box box() const { return {lo, hi}; }
};
static_assert(sizeof(Item) == 32);

/// A box as six integers that only ever go down, for atomics. With all bits set, it is empty.
struct AtomicBox {
    std::array<uint32_t, 6> sides;

    static HOST_DEVICE uint32_t encode(float value) {
        const uint32_t bits = floatBits(value);
        return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
    }
    static HOST_DEVICE float decode(uint32_t side) { return floatFromBits(side >> 31 != 0 ? side & ~(1U << 31) : ~side); }

    HOST_DEVICE Box box() const {
        return {{decode(sides[0]), decode(sides[1]), decode(sides[2])}, {-decode(sides[3]), -decode(sides[4]), -decode(sides[5])}};
    }
};

/// Bounds of centres, being tighter than those of boxes, waste no key bits.
struct BoundCenters {
    const Item* items;
    std::span<const BatchEntry> batch;
    AtomicBox* bounds;

    /// Items a lane, so that big trees queue fewer atomics on their one box.
    static constexpr uint32_t kRun = 4;

    HOST_DEVICE void operator()(uint32_t first) const {
        const uint32_t end = min(batch.back().first, (first + kLanes) * kRun);
        for (uint32_t begin = first * kRun; begin < end;) {
            const uint32_t entry = items[begin].entry;
            const uint32_t entryEnd = min(end, batch[entry + 1].first);
            PerLane<Box> centers;
            lanes::forEach([&](uint32_t lane) {
                centers[lane] = Box::empty();
                // An empty box's centre is NaN, which is ignored.
                for (uint32_t i = begin + lane; i < entryEnd; i += kLanes) centers[lane].grow(items[i].box().center());
            });
            PerLane<uint32_t> sides{};
            UNROLL
            for (int side = 0; side < 6; ++side) {
                const uint32_t least = lanes::minimum(
                    [&](uint32_t lane) { return AtomicBox::encode(side < 3 ? centers[lane].lo[side] : -centers[lane].hi[side - 3]); });
                lanes::forEachIn(1U << side, [&](uint32_t lane) { sides[lane] = least; });
            }
            lanes::forEachIn(lanesBelow(6), [&](uint32_t lane) { atomic::lower(bounds[entry].sides[lane], sides[lane]); });
            begin = entryEnd;
        }
    }
};

inline constexpr int kMortonBits = 63;

/// Interleaves 21 bits an axis of a point in the unit cube.
HOST_DEVICE uint64_t mortonCode(Vec3 point) {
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
    const Item* items;
    std::span<const BatchEntry> batch;
    const AtomicBox* bounds;
    int spareBits;
    SortArrays out;

    HOST_DEVICE void operator()(uint32_t i) const {
        out.values[i] = i;
        out.keys[i] = i < batch.back().first ? keyOf(items[i]) : ~uint64_t{0};
    }

    HOST_DEVICE uint64_t keyOf(const Item& item) const {
        const uint32_t first = batch[item.entry].first;
        const int bits = highestBit(batch[item.entry + 1].first - first) + spareBits;
        const Box centers = bounds[item.entry].box();
        const uint64_t code = mortonCode((item.box().center() - centers.lo) / maxComponent(centers.extent()));
        return (uint64_t{first} << spareBits) + (code >> (kMortonBits - bits));
    }
};

}  // namespace rayloom::bvh
