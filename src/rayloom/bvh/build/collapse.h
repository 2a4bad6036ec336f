// From the binary tree to wide nodes. The plan is already made, so each node works alone.
#pragma once

#include "rayloom/bvh/build/binary_tree.h"
#include "rayloom/bvh/build/morton.h"

namespace rayloom::bvh {

/// Whether a binary node becomes a wide one depends on the slots that it is offered, and so on its
/// ancestors. It climbs until the answer is the same for every offer, which takes a few steps.
struct MarkWideNodes {
    const BinaryLink* links;
    uint32_t* isWide;

    RAYLOOM_HD void operator()(uint32_t i) const {
        isWide[i] = links[i].parent != BinaryLink::kUnused && decide(links[i]) ? 1 : 0;
    }

    RAYLOOM_HD bool decide(BinaryLink link) const {
        // Bit s is the answer if the node at `link` is offered s slots.
        const auto forEachOffer = [](const auto& answer) {
            return (answer(1) ? 2U : 0U) | (answer(2) ? 4U : 0U) | (answer(3) ? 8U : 0U);
        };
        uint32_t answers = forEachOffer([&](uint32_t slots) { return link.plan.isWide(slots); });
        while (link.parent != BinaryLink::kRoot) {
            answers = forEachOffer(
                [&](uint32_t slots) { return (answers >> link.parentPlan.childSlots(slots, link.isRight) & 1) != 0; });
            if (answers == 0 || answers == 0b1110) break;
            link = links[link.parent];
        }
        return (answers & 2) != 0;
    }
};

/// Where a build puts its nodes.
struct NodeTarget {
    Node* nodes;
    NodeLink* links;
    /// As many places as there could be references.
    Range range;
    /// Optional: the split that each reference is, to be copied to `slotSplits[kWidth * (node - range.first) + slot]`.
    const SplitRef* primRefSplits = nullptr;
    SplitRef* slotSplits = nullptr;
};

struct EmitWideNodes {
    const PrimRef* primRefs;
    std::span<const BatchEntry> batch;
    const uint32_t* order;
    const BinaryNode* binaryNodes;
    const BinaryLink* binaryLinks;
    /// The number of wide nodes before each position.
    const uint32_t* ranks;
    /// If not, each wide node stays at its binary node's position, with gaps between.
    bool compact;
    NodeTarget target;
    TreeSummary* summaries;

    RAYLOOM_HD uint32_t placeOf(uint32_t position) const {
        return target.range.first + (compact ? ranks[position] : position);
    }

    RAYLOOM_HD void operator()(uint32_t position) const {
        if (ranks[position + 1] == ranks[position]) return;
        const uint32_t place = placeOf(position);
        const uint32_t entry = primRefs[order[position]].entry;
        const uint32_t tree = batch[entry].tree;

        std::array<Box, kWidth> boxes;
        std::array<uint32_t, kWidth> children;
        RAYLOOM_UNROLL
        for (uint32_t slot = 0; slot < kWidth; ++slot) {
            const uint32_t child = findChild(position, slot);
            boxes[slot] = Box::empty();
            children[slot] = kEmptyRef;
            if (child == kEmptyRef) continue;
            if (isLeaf(child)) {
                const PrimRef primRef = primRefs[leafIndex(child)];
                boxes[slot] = primRef.box();
                children[slot] = primRef.ref;
                if (target.slotSplits != nullptr)
                    target.slotSplits[kWidth * (place - target.range.first) + slot] =
                        target.primRefSplits[leafIndex(child)];
            } else {
                const BinaryNode inner = binaryNodes[child];
                boxes[slot] = {inner.lo, inner.hi};
                children[slot] = placeOf(child);
            }
        }
        target.nodes[place] = makeNode(boxes, children);
        RAYLOOM_UNROLL
        for (uint32_t slot = 0; slot < kWidth; ++slot) {
            if (target.range.contains(children[slot])) target.links[children[slot]] = {kWidth * place + slot, tree};
        }
        if (position == batch[entry].first) {
            target.links[place] = {kNone, tree};
            summaries[tree].nodes = {place, placeOf(batch[entry + 1].first) - place};
        }
    }

    /// Follows the plan down to whatever starts at `slot`.
    RAYLOOM_HD uint32_t findChild(uint32_t ref, uint32_t slot) const {
        uint32_t slots = kWidth;
        while (!isLeaf(ref) && slots > 1) {
            const uint32_t toLeft = binaryLinks[ref].plan.leftShare(slots);
            const BinaryNode& node = binaryNodes[ref];
            if (toLeft == 0) break;
            const bool goLeft = slot < toLeft;
            ref = goLeft ? node.left : node.right;
            slots = goLeft ? toLeft : slots - toLeft;
            slot -= goLeft ? 0 : toLeft;
        }
        return slot == 0 ? ref : kEmptyRef;
    }
};

}  // namespace rayloom::bvh
