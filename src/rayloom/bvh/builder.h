// The one builder: any number of trees over any boxes, queued on the device with no read-back.
#pragma once

#include "rayloom/bvh/build_options.h"
#include "rayloom/bvh/collapse.h"
#include "rayloom/device/buffer.h"

namespace rayloom::bvh {

/// All in device memory.
struct BuildInput {
    /// Grouped by tree. Only those up to the batch's end count; the rest may be uninitialised.
    std::span<const Item> items;
    /// Each tree has at least one item.
    std::span<const BatchEntry> batch;
    /// Indexed by tree, and filled in by the build.
    TreeSummary* summaries;
};

/// The items in Morton order within each tree.
struct SortedItems {
    std::array<Buffer<uint64_t>, 2> keyStorage;
    std::array<Buffer<uint32_t>, 2> valueStorage;
    SortArrays sorted;
    int spareBits;
};

struct BinaryTrees {
    Buffer<BinaryNode> nodes;
    Buffer<BinaryLink> links;
};

SortedItems sortItems(Device& device, const BuildInput& input, BuildPreset preset);
BinaryTrees clusterItems(Device& device, const BuildInput& input, const SortedItems& order, BuildPreset preset);
void collapseTrees(Device& device, const BuildInput& input, const SortedItems& order, const BinaryTrees& binary,
                   bool compact, const NodeTarget& target);

/// The three stages above. `target.range` needs a place for each of `input.items`.
void buildTrees(Device& device, BuildInput input, const BuildOptions& options, const NodeTarget& target);

}  // namespace rayloom::bvh
