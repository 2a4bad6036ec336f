// Fits a tree's boxes to leaves that have moved, keeping its shape.
#pragma once

#include "rayloom/bvh/node.h"
#include "rayloom/device/atomics.h"

namespace rayloom::bvh {

/// A tree whose cost has grown by this factor through refits is built anew.
inline constexpr float kDecayLimit = 1.5F;

inline bool hasDecayed(const TreeSummary& summary) { return summary.cost > summary.builtCost * kDecayLimit; }

/// One for each node of the batch, starting as zero.
struct RefitProgress {
    uint32_t finishedChildren;
    float subtreeArea;
};

/// Starts at the nodes that have only leaves. The last child to finish goes on to fit the parent.
/// `Leaves` gives a leaf's box from its reference and `kWidth * node + slot`.
template <class Leaves> struct RefitNodes {
    /// Numbers at least as many nodes for each tree as it has. If empty, the work is all for tree 0.
    std::span<const BatchEntry> batch;
    Node* nodes;
    const NodeLink* links;
    TreeSummary* summaries;
    RefitProgress* progress;
    Leaves leaves;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const BatchEntry entry = batch.empty() ? BatchEntry{} : batch[findEntry(batch, i)];
        const Range range = summaries[entry.tree].nodes;
        uint32_t index = range.first + (i - entry.first);
        if (index >= range.end() || links[index].tree == kNone) return;

        const auto progressOf = [&](uint32_t node) -> RefitProgress& {
            return progress[entry.first + (node - range.first)];
        };
        // Nothing is written to a node's children, so they may be read at any time.
        const auto innerCount = [&](const std::array<uint32_t, kWidth>& refs) {
            uint32_t count = 0;
            RAYLOOM_UNROLL
            for (const uint32_t ref : refs) count += range.contains(ref) ? 1 : 0;
            return count;
        };
        std::array<uint32_t, kWidth> children = nodes[index].children;
        if (innerCount(children) > 0) return;

        for (;;) {
            const uint32_t place = links[index].place;
            std::array<Box, kWidth> boxes;
            float area = 0;
            RAYLOOM_UNROLL
            for (uint32_t slot = 0; slot < kWidth; ++slot) {
                const uint32_t ref = children[slot];
                boxes[slot] = Box::empty();
                if (range.contains(ref)) {
                    boxes[slot] = nodes[ref].bounds();
                    area += progressOf(ref).subtreeArea;
                } else if (ref != kEmptyRef) {
                    boxes[slot] = leaves(ref, kWidth * index + slot);
                }
            }
            const Node fitted = makeNode(boxes, children);
            nodes[index].setBoxes(fitted);
            area += fitted.area();
            if (place == kNone) {
                summaries[entry.tree].cost = area / fitted.area();
                return;
            }
            progressOf(index).subtreeArea = area;

            index = place / kWidth;
            children = nodes[index].children;
            const uint32_t awaited = innerCount(children);
            if (awaited == 1) continue;
            atomic::releaseFence();
            if (atomic::add(progressOf(index).finishedChildren, 1) + 1 < awaited) return;
            atomic::acquireFence();
        }
    }
};

}  // namespace rayloom::bvh
