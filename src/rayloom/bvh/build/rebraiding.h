// The references of the TLAS. Meshes overlap, so a tree over whole objects would be a poor one.
// For objects that are in place, their largest nodes are opened and the children become references of
// their own (re-braiding, Benthin et al. 2017); large, loosely boxed leaves are cut into split references too.
#pragma once

#include "rayloom/bvh/build/prim_ref.h"
#include "rayloom/bvh/instance_bounds.h"
#include "rayloom/device/lanes.h"

namespace rayloom::bvh {

/// The bounds of the part of a pair that lies in a split.
RAYLOOM_HD Box splitBounds(const TrianglePair& pair, SplitRef split) {
    const Box whole = pair.bounds();
    if (split.count == 0 || whole.isEmpty()) return whole;
    const int axis = largestAxis(whole.extent());
    const Vec3 margin = whole.magnitude() * 0x1p-21F;
    const auto planeAt = [&](uint32_t index) {
        return mix(whole.lo[axis], whole.hi[axis], static_cast<float>(index) / static_cast<float>(split.count));
    };
    const float lo = planeAt(split.index) - margin[axis];
    const float hi = planeAt(split.index + 1) + margin[axis];

    Box box = Box::empty();
    RAYLOOM_UNROLL
    for (int edge = 0; edge < 5; ++edge) {
        Vec3 from = pair.corner(edge % 4);
        Vec3 to = pair.corner(edge == 4 ? 2 : (edge + 1) % 4);
        swapIf(to[axis] < from[axis], from, to);
        if (!(from[axis] <= hi && to[axis] >= lo)) continue;
        const float span = to[axis] - from[axis];
        box.grow(from[axis] < lo ? mix(from, to, (lo - from[axis]) / span) : from);
        box.grow(to[axis] > hi ? mix(from, to, (hi - from[axis]) / span) : to);
    }
    return box.padded(margin);
}

/// Shared by the kernels below; starts as zero.
struct Braiding {
    /// Areas are binned by their exponent and two bits of mantissa.
    static constexpr uint32_t kBinShift = 21;
    static constexpr uint32_t kBins = 1024;

    std::array<uint32_t, kBins> nodesByArea;
    /// Nodes of this area or more are opened.
    float threshold;
    uint32_t primRefCount;
    uint32_t splitCount;
};

/// The BLASes, as the TLAS sees them.
struct BlasView {
    const Node* nodes;
    const NodeLink* links;
    const TrianglePair* pairs;
    const TreeSummary* summaries;
    /// By tree: whether an instance has it in place.
    const uint8_t* inPlace;

    /// A freed node keeps its link, so the tree is asked whether it still has the node.
    RAYLOOM_HD bool isInPlace(uint32_t node) const {
        const uint32_t tree = links[node].tree;
        return tree != kNone && inPlace[tree] != 0 && summaries[tree].nodes.contains(node);
    }
};

/// Bins one in every `stride` nodes.
struct SampleNodeAreas {
    BlasView blases;
    uint32_t stride;
    Braiding* braiding;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t node = i * stride + hash(i) % stride;
        if (blases.isInPlace(node))
            atomic::add(braiding->nodesByArea[floatBits(blases.nodes[node].area()) >> Braiding::kBinShift], 1);
    }
};

/// One group finds the lowest bin above which there are at most `budget` samples.
struct ChooseThreshold {
    uint32_t budget;
    Braiding* braiding;

    RAYLOOM_HD void operator()(uint32_t /*first*/) const {
        static_assert(Braiding::kBins == kLanes * kLanes);
        PerLane<uint32_t> counts{};
        uint32_t left = budget;
        // Gives the highest lane whose count no longer fits, taking those above it off the budget.
        const auto firstToOverrun = [&] {
            uint32_t lane = kLanes - 1;
            for (; lane > 0 && counts.from(lane) <= left; --lane) left -= counts.from(lane);
            return lane;
        };
        lanes::forEach([&](uint32_t lane) {
            for (uint32_t i = 0; i < kLanes; ++i) counts[lane] += braiding->nodesByArea[lane * kLanes + i];
        });
        const uint32_t firstBin = firstToOverrun() * kLanes;
        lanes::forEach([&](uint32_t lane) { counts[lane] = braiding->nodesByArea[firstBin + lane]; });
        const uint32_t bin = firstBin + firstToOverrun();
        lanes::forEachIn(1, [&](uint32_t) { braiding->threshold = floatFromBits((bin + 1) << Braiding::kBinShift); });
    }
};

/// Where the TLAS's references go: one for each instance, then those from opened nodes.
struct TlasPrimRefs {
    PrimRef* primRefs;
    SplitRef* splits;
    uint32_t instanceCount;
    uint32_t capacity;
};

/// A node is never smaller than its child, so the opened nodes are the top of each tree, and their
/// children that stay closed cover it exactly.
struct OpenNodes {
    BlasView blases;
    Braiding* braiding;
    uint32_t splitBudget;
    TlasPrimRefs out;

    RAYLOOM_HD void operator()(uint32_t node) const {
        if (!blases.isInPlace(node) || !(blases.nodes[node].area() >= braiding->threshold)) return;
        for (const uint32_t ref : blases.nodes[node].children) {
            if (ref == kEmptyRef) continue;
            if (isLeaf(ref)) {
                addLeaf(ref);
            } else if (!(blases.nodes[ref].area() >= braiding->threshold)) {
                add(ref, 0);
            }
        }
    }

    /// `FinishTlasPrimRefs` gives them their boxes.
    RAYLOOM_HD void add(uint32_t ref, uint16_t splits) const {
        const uint32_t count = max<uint32_t>(splits, 1);
        const uint32_t first = out.instanceCount + atomic::add(braiding->primRefCount, count);
        for (uint16_t index = 0; index < count && first + index < out.capacity; ++index) {
            out.primRefs[first + index].ref = ref;
            out.splits[first + index] = {index, splits};
        }
    }

    RAYLOOM_HD void addLeaf(uint32_t ref) const {
        constexpr float kMostSplits = 32;
        const TrianglePair pair = blases.pairs[leafIndex(ref)];
        // Cutting k ways leaves about 1/k of the area by which the box exceeds the triangles' shadows.
        const Vec3 diagonal = pair.corner(2) - pair.corner(0);
        const Vec3 shadows = abs(cross(pair.corner(1) - pair.corner(0), diagonal)) +
                             abs(cross(diagonal, pair.corner(3) - pair.corner(0)));
        const float excess = pair.bounds().area() - 0.5F * (shadows.x + shadows.y + shadows.z);
        const auto count = static_cast<uint16_t>(clamp(safeSqrt(2 * excess / braiding->threshold), 1.0F, kMostSplits));
        add(ref, count > 1 && atomic::add(braiding->splitCount, count) + count <= splitBudget ? count : 0);
    }
};

/// Fills in each instance's root and world bounds.
struct BoundInstances {
    BlasView blases;
    Instance* instances;
    Box* bounds;

    RAYLOOM_HD void operator()(uint32_t i) const {
        Instance instance = instances[i];
        if (instance.placement != Placement::Absent) {
            const uint32_t root = blases.summaries[instance.tree].nodes.first;
            if (instance.root != root) instances[i].root = instance.root = root;
        }
        bounds[i] = boundsOf(instance, blases.nodes);
    }
};

/// The box of any of the TLAS's leaves.
struct TlasBoxes {
    const Node* nodes;
    const TrianglePair* pairs;
    const Box* instanceBounds;

    RAYLOOM_HD Box of(uint32_t ref, const SplitRef* split) const {
        if (ref == kEmptyRef) return Box::empty();
        if (!isLeaf(ref)) return nodes[ref].bounds();
        return (ref & kInstanceBit) != 0 ? instanceBounds[leafIndex(ref)] : splitBounds(pairs[leafIndex(ref)], *split);
    }
};

/// Adds each instance's own reference, gives all references their boxes, and ends the batch. The threshold comes from
/// a sample: should it have opened too many nodes for the buffer, they are all dropped and the trees go in whole.
struct FinishTlasPrimRefs {
    TlasBoxes boxes;
    const Instance* instances;
    /// Null if no instance is in place.
    const Braiding* braiding;
    TlasPrimRefs out;
    BatchEntry* batch;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const bool braided = braiding != nullptr && out.instanceCount + braiding->primRefCount <= out.capacity;
        const uint32_t count = out.instanceCount + (braided ? braiding->primRefCount : 0);
        if (i == 0) {
            batch[0] = {0, 0};
            batch[1] = {count, kNone};
        }
        if (i >= count) return;
        if (i < out.instanceCount) out.splits[i] = {};
        const uint32_t ref = i < out.instanceCount ? refOfInstance(i, braided) : out.primRefs[i].ref;
        out.primRefs[i] = PrimRef::of(boxes.of(ref, out.splits + i), ref);
    }

    RAYLOOM_HD uint32_t refOfInstance(uint32_t i, bool braided) const {
        const Instance& instance = instances[i];
        if (instance.placement == Placement::Transformed) return kLeafBit | kInstanceBit | i;
        const bool gone = instance.placement == Placement::Absent ||
                          (braided && boxes.nodes[instance.root].area() >= braiding->threshold);
        return gone ? kEmptyRef : instance.root;
    }
};

/// For `RefitNodes`.
struct TlasLeaves {
    TlasBoxes boxes;
    const SplitRef* slotSplits;
    uint32_t firstNode;

    RAYLOOM_HD Box operator()(uint32_t ref, uint32_t place) const {
        return boxes.of(ref, slotSplits + (place - kWidth * firstNode));
    }
};

}  // namespace rayloom::bvh
