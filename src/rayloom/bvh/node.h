// The one node layout of every tree.
#pragma once

#include <array>
#include <span>

#include "rayloom/math/box.h"
#include "rayloom/math/range.h"

namespace rayloom::bvh {

inline constexpr int kWidth = 4;

// A reference is a node's index or, with bit 31 set, a leaf that has no node of its own.
inline constexpr uint32_t kLeafBit = 1U << 31;
/// In a two-level tree: the leaf is an instance, not a pair of triangles.
inline constexpr uint32_t kInstanceBit = 1U << 30;
inline constexpr uint32_t kEmptyRef = kNone;
/// The most nodes, leaves or instances in one buffer. Traversal uses the values above as markers.
inline constexpr uint32_t kMaxIndex = kInstanceBit - 4;
/// Geometry further out is left out like non-finite geometry, since box tests would overflow.
inline constexpr float kMaxCoordinate = 1e22F;

RAYLOOM_HD bool isLeaf(uint32_t ref) { return (ref & kLeafBit) != 0; }
RAYLOOM_HD uint32_t leafIndex(uint32_t ref) { return ref & (kInstanceBit - 1); }

RAYLOOM_HD bool isInRange(Vec3 point) {
    const Vec3 size = abs(point);
    return size.x <= kMaxCoordinate && size.y <= kMaxCoordinate && size.z <= kMaxCoordinate;
}

RAYLOOM_HD Box emptyUnlessInRange(const Box& box) {
    return !box.isEmpty() && isInRange(box.lo) && isInRange(box.hi) ? box : Box::empty();
}

/// Four children, with their boxes on a grid of 256 planes an axis.
struct alignas(64) Node {
    /// Plane q lies at `origin + (kPlaneBias + q) * cell`. A byte dropped into the mantissa of this
    /// float makes that sum, which spares traversal an integer conversion.
    static constexpr float kPlaneBias = 32768.0F;

    /// On one axis: each child's low plane and then its high one, two children to a word.
    using Planes = std::array<uint32_t, 2>;

    Vec3 origin;
    Vec3 cell;
    std::array<Planes, 3> planes;
    std::array<uint32_t, kWidth> children;

    /// Contains every child's exact box, and is at most 0.5% wider than they need.
    RAYLOOM_HD Box bounds() const {
        if (cell.x == 0) return Box::empty();
        return {origin + cell * kPlaneBias, origin + cell * (kPlaneBias + 255.0F)};
    }

    /// One child's box as traversal sees it, to within rounding.
    RAYLOOM_HD Box childBounds(int slot) const {
        const auto at = [&](int byte) {
            const auto plane = [&](int axis) {
                return kPlaneBias + static_cast<float>(planes[axis][byte / 4] >> 8 * (byte % 4) & 0xff);
            };
            return origin + cell * Vec3{plane(0), plane(1), plane(2)};
        };
        return cell.x == 0 ? Box::empty() : Box{at(2 * slot), at(2 * slot + 1)};
    }

    RAYLOOM_HD void setBoxes(const Node& other) {
        origin = other.origin;
        cell = other.cell;
        planes = other.planes;
    }

    /// Half the surface area, rounded so that it is never less than a descendant's.
    RAYLOOM_HD float area() const { return Box::halfArea(cell * 254.0F); }
};
static_assert(sizeof(Node) == 64 && offsetof(Node, children) == 48);

/// Quantises boxes outward. An empty box gets planes that face away from each other.
RAYLOOM_HD Node makeNode(const std::array<Box, kWidth>& boxes, const std::array<uint32_t, kWidth>& children) {
    // The box test's own rounding, in cells, is under a quarter of this.
    constexpr float kPadding = 1.0F / 16.0F;
    constexpr Node::Planes kInsideOut{0x00ff00ff, 0x00ff00ff};
    Node node{{}, {}, {kInsideOut, kInsideOut, kInsideOut}, children};
    const Box whole = merge(merge(boxes[0], boxes[1]), merge(boxes[2], boxes[3]));
    if (whole.isEmpty()) return node;

    // The margin covers the rounding of `origin`. A flat box gets some thickness, because a hit's
    // distance is only as precise as its triangle is small.
    const Vec3 margin = whole.magnitude() * 0x1p-22F;
    const Vec3 extent = whole.extent() + margin * 2.0F;
    node.cell = max(extent, Vec3::all(max(maxComponent(extent) * 0x1p-10F, 1e-25F))) * (1.0F / 254.0F);
    node.origin = whole.lo - margin - node.cell * (Node::kPlaneBias + 0.25F);

    RAYLOOM_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float perCell = reciprocal(node.cell[axis]);
        const auto plane = [&](float coordinate) {
            return (coordinate - node.origin[axis]) * perCell - Node::kPlaneBias;
        };
        Node::Planes planes{};
        RAYLOOM_UNROLL
        for (int slot = 0; slot < kWidth; ++slot) {
            // Truncation rounds down here, and an empty box's infinities clamp to inside-out planes.
            const auto lo = static_cast<int>(clamp(plane(boxes[slot].lo[axis]) - kPadding, 0.0F, 255.0F));
            const auto hi = static_cast<int>(clamp(plane(boxes[slot].hi[axis]) + (1.0F + kPadding), 0.0F, 255.0F));
            planes[slot / 2] |= static_cast<uint32_t>(lo | hi << 8) << 16 * (slot % 2);
        }
        node.planes[axis] = planes;
    }
    return node;
}

/// A split reference (Ernst and Greiner 2007): one of `count` equal slabs of a leaf's box, along its longest side.
struct alignas(4) SplitRef {
    uint16_t index;
    /// 0 for a leaf that is not cut.
    uint16_t count;
};

/// Kept beside each node for refits and stackless walks. All bits are set where there is no node.
struct alignas(8) NodeLink {
    /// `kWidth * parent + slot`; `kNone` for a root.
    uint32_t place;
    uint32_t tree;
};

/// What a build leaves on the device about one tree. Its root is its first node.
struct TreeSummary {
    Range nodes;
    /// The references that it was built from, counted from the start of their batch.
    Range primRefs;
    /// The SAH cost: the area of all nodes over that of the root, which is how many of them a ray through it meets.
    float builtCost;
    /// The same after the last refit.
    float cost;
};

/// One tree of a batch, whose work is numbered from `first` up to the next tree's `first`.
struct BatchEntry {
    uint32_t first;
    uint32_t tree;
};

/// The entry that holds piece of work `index`. The last entry only marks the end.
RAYLOOM_HD uint32_t findEntry(std::span<const BatchEntry> batch, uint32_t index) {
    return findInterval(static_cast<uint32_t>(batch.size()) - 1, index,
                        [&](uint32_t entry) { return batch[entry].first; });
}

}  // namespace rayloom::bvh
