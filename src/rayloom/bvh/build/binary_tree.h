// The binary tree that clustering builds, with its plan for the collapse to four children.
#pragma once

#include "rayloom/bvh/node.h"

namespace rayloom::bvh {

/// A child is a binary node's index, or `kLeafBit` plus a reference's. The nodes of a tree lie among the
/// sorted positions of its references, with the root at the first.
struct alignas(16) BinaryNode {
    Vec3 lo;
    uint32_t left;
    Vec3 hi;
    uint32_t right;
};

/// For a subtree that is offered 1, 2, 3 or 4 slots of a wide node: how many of them go to its left
/// child. With none, it takes one slot and is a wide node itself.
struct SlotPlan {
    uint8_t bits;

    RAYLOOM_HD uint32_t leftShare(uint32_t slots) const { return bits >> 2 * (slots - 1) & 3U; }
    RAYLOOM_HD bool isWide(uint32_t slots) const { return leftShare(slots) == 0; }

    /// What the left or right child is offered in turn.
    RAYLOOM_HD uint32_t childSlots(uint32_t slots, bool right) const {
        if (isWide(slots)) slots = kWidth;
        return right ? slots - leftShare(slots) : leftShare(slots);
    }
};

/// The least SAH cost, as the total area of its wide nodes, with which a subtree fits into 1, 2 or 3 slots. Zero for a
/// leaf.
using SlotCosts = std::array<float, 3>;

/// The step of the dynamic programme (Ylitie et al. 2017) that gives a node's costs from its children's.
RAYLOOM_HD SlotPlan planSlots(float area, const SlotCosts& left, const SlotCosts& right, SlotCosts& costs) {
    struct Split {
        float cost;
        uint32_t leftShare;
    };
    const auto split = [&](uint32_t toLeft, uint32_t toRight) {
        return Split{left[toLeft - 1] + right[toRight - 1], toLeft};
    };
    const auto cheaper = [](Split a, Split b) { return b.cost < a.cost ? b : a; };
    const Split four = cheaper(cheaper(split(2, 2), split(1, 3)), split(3, 1));
    const Split whole{area + four.cost, 0};
    const Split three = cheaper(cheaper(split(1, 2), split(2, 1)), whole);
    const Split two = cheaper(split(1, 1), whole);
    costs = {whole.cost, two.cost, three.cost};
    return {static_cast<uint8_t>(two.leftShare << 2 | three.leftShare << 4 | four.leftShare << 6)};
}

struct BinaryLink {
    /// `parent` at a position that holds no node.
    static constexpr uint32_t kUnused = kNone;
    static constexpr uint32_t kRoot = kNone - 1;

    uint32_t parent;
    SlotPlan plan;
    SlotPlan parentPlan;
    bool isRight;
};
static_assert(sizeof(BinaryLink) == 8);

}  // namespace rayloom::bvh
