// Builds and refits of the top level, and builds of the worlds'.
#include "rayloom/bvh/builder.h"
#include "rayloom/bvh/refit.h"
#include "rayloom/bvh/trees.h"
#include "rayloom/bvh/world_trees.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

void Trees::reserveTop() {
    size_t triangles = 0;
    for (uint32_t mesh = 0; mesh < meshes_.size(); ++mesh)
        triangles += inPlace_[treeOf(mesh)] != 0 ? meshes_[mesh].triangleCount : 0;
    // More nodes than this cost build time and memory, and trace no faster.
    constexpr size_t kTrianglesForEachNode = 128;
    constexpr size_t kMostNodes = 16384;
    const bool braid = triangles > 0 && options_.preset == BuildPreset::FastTrace;
    const auto opened = static_cast<uint32_t>(braid ? min(triangles / kTrianglesForEachNode + 32, kMostNodes) : 0);
    braidBudget_ = {.nodes = opened, .pieces = 3 * opened};

    // An opened node adds three items at most, and its root one more; the rest allows for sampling error.
    const size_t capacity =
        size_t{instances_.size()} + size_t{opened} * 4 + braidBudget_.pieces + min<size_t>(meshes_.size(), opened);
    slotPieces_ = {*device_, opened > 0 ? capacity * kWidth : 0};
    reserveNodes(topNodes_, capacity);
}

void Trees::reserveNodes(Range& range, size_t count) {
    if (count == range.count) return;
    nodes_.release(std::exchange(range, {}));
    range = nodes_.allocate(count);
    // Part of the range stays unused, but is copied along whenever the buffers move.
    device_->fill(nodes_.data() + range.first, 0, count * sizeof(Node));
    device_->fill(nodes_.data<NodeLink>() + range.first, 0xff, count * sizeof(NodeLink));
}

WorldTrees Trees::buildWorlds(std::span<const Instance> instances, uint32_t count) {
    Device& device = *device_;
    reserveNodes(worldNodes_, instances.size());
    if (worldSummaries_.size() != count) worldSummaries_ = {device, count};
    if (count == 0) return {};
    const WorldTrees worlds{count, worldNodes_.count / count, instances.data(), worldSummaries_.data()};
    const Buffer<Item> items(device, instances.size());
    const Buffer<BatchEntry> batch(device, count + 1);
    launch(device, "bvh/top-items", items.size(), ListWorldItems{worlds, nodes_.data(), items.data(), batch.data()});
    buildTrees(device, {items.span(), batch.span(), worldSummaries_.data()}, {},
               {nodes_.data(), nodes_.data<NodeLink>(), worldNodes_});
    launch(device, "bvh/emit", items.size(), MarkAsTree{nodes_.data<NodeLink>() + worldNodes_.first, kTopTree});
    return worlds;
}

void Trees::buildTop() {
    Device& device = *device_;
    const bool braid = braidBudget_.nodes > 0;
    const Buffer<Item> items(device, topNodes_.count);
    const Buffer<Piece> pieces(device, topNodes_.count);
    const Buffer<BatchEntry> batch(device, 2);
    const auto braiding = Buffer<Braiding>::filled(device, braid ? 1 : 0, 0);
    const TopItems out{items.data(), pieces.data(), instances_.size(), topNodes_.count};
    if (braid) {
        // With this many samples above the threshold, their count is good to about 4%.
        constexpr uint32_t kSamples = 512;
        const uint32_t stride = max(1U, braidBudget_.nodes / kSamples);
        launch(device, "bvh/braid", nodes_.end() / stride, SampleNodeAreas{meshTrees(), stride, braiding.data()});
        launchGroups(device, "bvh/braid", 1, ChooseThreshold{braidBudget_.nodes / stride, braiding.data()});
        launch(device, "bvh/braid", nodes_.end(), OpenNodes{meshTrees(), braiding.data(), braidBudget_.pieces, out});
    }
    launch(device, "bvh/top-items", out.capacity,
           FinishTopItems{{nodes_.data(), pairs_.data(), instanceBounds_.data()},
                          instances_.data(),
                          braiding.data(),
                          out,
                          batch.data()});
    // Every ray goes through the top level, so it gets the better build under either preset.
    buildTrees(
        device, {items.span(), batch.span(), summaries_.data()}, {.compact = options_.compact},
        {nodes_.data(), nodes_.data<NodeLink>(), topNodes_, pieces.data(), braid ? slotPieces_.data() : nullptr});
    ++counts_.topBuilds;
}

void Trees::refitTop() {
    Device& device = *device_;
    const auto progress = Buffer<RefitProgress>::filled(device, topNodes_.count, 0);
    const TopLeaves leaves{{nodes_.data(), pairs_.data(), instanceBounds_.data()}, slotPieces_.data(), topNodes_.first};
    launch(
        device, "bvh/refit-top", topNodes_.count,
        RefitNodes<TopLeaves>{{}, nodes_.data(), nodes_.data<NodeLink>(), summaries_.data(), progress.data(), leaves});
    unsettled_.topRefitted = true;
    ++counts_.topRefits;
}

}  // namespace rayloom::bvh
