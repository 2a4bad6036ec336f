// H-PLOC (Benthin et al. 2024): lanes climb the tree that the sorted keys imply. Where two ranges
// meet with more than half a group of clusters, the group merges mutual nearest neighbours until
// half a group is left, or at the top one root.
#pragma once

#include "rayloom/bvh/build/binary_tree.h"
#include "rayloom/bvh/build/morton.h"

namespace rayloom::bvh {

struct alignas(16) Cluster {
    Box box;
    /// As a `BinaryNode` would refer to it; `kEmptyRef` past the end of a list.
    uint32_t ref;
    /// A sorted position that holds no node yet. A merge puts its node at the right cluster's and keeps
    /// the left one's, so nodes need no counter and lie in Morton order.
    uint32_t freePosition;
    SlotCosts costs;
};
static_assert(sizeof(Cluster) == 48);

/// `Radius` is how far along the list a cluster looks for its nearest neighbour.
template <uint32_t Radius> struct MergeClusters {
    const PrimRef* primRefs;
    std::span<const BatchEntry> batch;
    SortArrays sorted;
    int spareBits;
    /// Where neighbouring ranges leave word for each other. Starts as `kNone`.
    uint32_t* meetings;
    /// A range's surviving clusters wait at its first positions.
    Cluster* waiting;
    BinaryNode* nodes;
    BinaryLink* links;
    TreeSummary* summaries;

    static constexpr uint32_t kKept = kLanes / 2;

    /// Two neighbouring ranges of sorted positions, [begin, split) and [split, end), in a tree.
    struct Climb {
        uint32_t begin, split, end;
        uint32_t entry;
        Range tree;

        RAYLOOM_HD bool isTop() const { return end - begin == tree.count; }
    };

    RAYLOOM_HD void operator()(uint32_t first) const {
        PerLane<Climb> climbs{};
        uint32_t merging = lanes::ballot([&](uint32_t lane) {
            const uint32_t i = first + lane;
            if (i >= batch.back().first) return false;
            const uint32_t entry = primRefs[sorted.values[i]].entry;
            climbs[lane] = {i, i + 1, i + 1, entry, {batch[entry].first, batch[entry + 1].first - batch[entry].first}};
            return climbs[lane].isTop() || climbToMerge(climbs[lane]);
        });
        while (merging != 0) {
            atomic::acquireFence();
            for (uint32_t left = merging; left != 0; left &= left - 1) mergeRanges(climbs.from(lowestBit(left)));
            lanes::forEach([](uint32_t) { atomic::releaseFence(); });
            merging = lanes::ballot([&](uint32_t lane) {
                return (merging >> lane & 1) != 0 && !climbs[lane].isTop() && climbToMerge(climbs[lane]);
            });
        }
    }

    /// Whether the keys differ less across the range's end than across its beginning. Equal keys go by position.
    RAYLOOM_HD bool siblingIsToTheRight(const Climb& climb) const {
        if (climb.begin == climb.tree.first) return true;
        if (climb.end == climb.tree.end()) return false;
        const uint64_t base = uint64_t{climb.tree.first} << spareBits;
        const auto gapAt = [&](uint32_t i) { return (sorted.keys[i - 1] - base) ^ (sorted.keys[i] - base); };
        const uint64_t before = gapAt(climb.begin);
        const uint64_t after = gapAt(climb.end);
        return before != after ? after < before : ((climb.end - 1) ^ climb.end) < ((climb.begin - 1) ^ climb.begin);
    }

    /// Of two siblings, the first to arrive stops and the second carries on with both.
    RAYLOOM_HD bool climbToMerge(Climb& climb) const {
        for (;;) {
            const bool toRight = siblingIsToTheRight(climb);
            climb.split = toRight ? climb.end : climb.begin;
            const uint32_t farEnd = atomic::exchange(meetings[climb.split], toRight ? climb.begin : climb.end);
            if (farEnd == kNone) return false;
            climb.begin = toRight ? climb.begin : farEnd;
            climb.end = toRight ? farEnd : climb.end;
            if (climb.end - climb.begin > kKept || climb.isTop()) return true;
        }
    }

    /// A range that has never needed a merge still consists of its references.
    RAYLOOM_HD Cluster load(uint32_t position, uint32_t rangeSize) const {
        if (rangeSize > kKept) return waiting[position];
        const uint32_t primRef = sorted.values[position];
        return {primRefs[primRef].box(), kLeafBit | primRef, position, {}};
    }

    RAYLOOM_HD void mergeRanges(const Climb& climb) const {
        PerLane<Cluster> clusters;
        const uint32_t present = lanes::ballot([&](uint32_t lane) {
            const uint32_t begin = lane < kKept ? climb.begin : climb.split;
            const uint32_t size = (lane < kKept ? climb.split : climb.end) - begin;
            clusters[lane] = lane % kKept < size ? load(begin + lane % kKept, size) : Cluster{{}, kEmptyRef, 0, {}};
            return clusters[lane].ref != kEmptyRef;
        });
        lanes::compact(present, clusters);

        uint32_t count = countBits(present);
        const uint32_t goal = climb.isTop() ? 2 : kKept;
        while (count > goal) count = mergeNeighbors(clusters, count);

        if (climb.isTop())
            return makeRoot(clusters.from(0), count == 2 ? clusters.from(1) : Cluster{Box::empty(), kEmptyRef, 0, {}},
                            climb);
        lanes::forEachIn(lanesBelow(kKept), [&](uint32_t lane) {
            if (lane >= count) clusters[lane].ref = kEmptyRef;
            waiting[climb.begin + lane] = clusters[lane];
        });
    }

    /// One round of PLOC. Returns how many clusters are left.
    RAYLOOM_HD uint32_t mergeNeighbors(PerLane<Cluster>& clusters, uint32_t count) const {
        const PerLane<uint32_t> nearest = findNearest(clusters, count);
        const uint32_t absorbed = lanes::ballot([&](uint32_t lane) {
            const bool mutual = nearest.from(nearest[lane]) == lane && lane < count;
            const Cluster& other = clusters.from(nearest[lane]);
            if (mutual && lane < nearest[lane]) clusters[lane] = join(clusters[lane], other, other.freePosition);
            return mutual && lane > nearest[lane];
        });
        lanes::compact(lanesBelow(count) & ~absorbed, clusters);
        return count - countBits(absorbed);
    }

    /// The low bits of each area give way to the distance and the parity of the pair. That puts all pairs
    /// in one strict order, so the least is always mutual, and equal boxes pair off instead of chaining.
    static RAYLOOM_HD PerLane<uint32_t> findNearest(const PerLane<Cluster>& clusters, uint32_t count) {
        constexpr uint32_t kTagMask = 4 * std::bit_ceil(Radius) - 1;
        constexpr uint32_t kAbove = 1;
        std::array<LaneRow<float, Radius>, 6> sides{};
        LaneRow<uint32_t, Radius> pairKeys{};
        PerLane<uint32_t> best;
        lanes::forEach([&](uint32_t lane) {
            RAYLOOM_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                sides[axis][lane] = clusters[lane].box.lo[axis];
                sides[axis + 3][lane] = clusters[lane].box.hi[axis];
            }
            best[lane] = kNone;
        });
        RAYLOOM_UNROLL
        for (uint32_t distance = 1; distance <= Radius; ++distance) {
            lanes::forEach([&](uint32_t lane) {
                const auto extent = [&](int axis) {
                    return max(sides[axis + 3][lane], sides[axis + 3].above(lane, distance)) -
                           min(sides[axis][lane], sides[axis].above(lane, distance));
                };
                const uint32_t area = floatBits(Box::halfArea({extent(0), extent(1), extent(2)})) << 1;
                // A NaN area, from infinity times zero, counts as infinite.
                const uint32_t key = (min(area, 0xff000000U) & ~kTagMask) | (distance - 1) << 2 | (lane & 1) << 1;
                pairKeys[lane] = lane + distance < count ? key : kNone;
            });
            lanes::forEach([&](uint32_t lane) {
                const uint32_t below = pairKeys.below(lane, distance);
                best[lane] = min(best[lane], min(pairKeys[lane] | kAbove, lane >= distance ? below : kNone));
            });
        }
        lanes::forEach([&](uint32_t lane) {
            const uint32_t distance = ((best[lane] & kTagMask) >> 2) + 1;
            best[lane] = ((best[lane] & kAbove) != 0 ? lane + distance : lane - distance) % kLanes;
        });
        return best;
    }

    RAYLOOM_HD Cluster join(const Cluster& left, const Cluster& right, uint32_t position) const {
        Cluster joined{merge(left.box, right.box), position, left.freePosition, {}};
        const SlotPlan plan = planSlots(joined.box.area(), left.costs, right.costs, joined.costs);
        nodes[position] = {joined.box.lo, left.ref, joined.box.hi, right.ref};
        links[position].plan = plan;
        const auto adopt = [&](uint32_t child, bool isRight) {
            if (isLeaf(child)) return;
            links[child].parent = position;
            links[child].parentPlan = plan;
            links[child].isRight = isRight;
        };
        adopt(left.ref, false);
        adopt(right.ref, true);
        return joined;
    }

    RAYLOOM_HD void makeRoot(const Cluster& left, const Cluster& right, const Climb& climb) const {
        lanes::forEachIn(1, [&](uint32_t) {
            const Cluster root = join(left, right, climb.tree.first);
            links[climb.tree.first].parent = BinaryLink::kRoot;
            TreeSummary& summary = summaries[batch[climb.entry].tree];
            summary.primRefs = climb.tree;
            summary.builtCost = summary.cost = root.costs[0] / root.box.area();
        });
    }
};

}  // namespace rayloom::bvh
