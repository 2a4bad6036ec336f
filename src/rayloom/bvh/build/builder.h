// The one builder: any number of trees over any boxes, queued on the device with no read-back.
#pragma once

#include "rayloom/bvh/build/collapse.h"
#include "rayloom/bvh/build_options.h"
#include "rayloom/device/buffer.h"

namespace rayloom::bvh {

/// All in device memory.
struct BuildInput {
    /// Grouped by tree. Only those up to the batch's end count; the rest may be uninitialised.
    std::span<const PrimRef> primRefs;
    /// Each tree has at least one reference.
    std::span<const BatchEntry> batch;
    /// Indexed by tree, and filled in by the build.
    TreeSummary* summaries;
};

/// The references in Morton order within each tree.
struct SortedPrimRefs {
    std::array<Buffer<uint64_t>, 2> keyStorage;
    std::array<Buffer<uint32_t>, 2> valueStorage;
    SortArrays sorted;
    int spareBits;
};

struct BinaryTrees {
    Buffer<BinaryNode> nodes;
    Buffer<BinaryLink> links;
};

SortedPrimRefs sortPrimRefs(Device& device, const BuildInput& input, BuildPreset preset);
BinaryTrees clusterPrimRefs(Device& device, const BuildInput& input, const SortedPrimRefs& order, BuildPreset preset);
void collapseTrees(Device& device, const BuildInput& input, const SortedPrimRefs& order, const BinaryTrees& binary,
                   bool compact, const NodeTarget& target);

/// The three stages above. `target.range` needs a place for each of `input.primRefs`.
void buildTrees(Device& device, BuildInput input, const BuildOptions& options, const NodeTarget& target);

}  // namespace rayloom::bvh
