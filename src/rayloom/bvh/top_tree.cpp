// Builds and refits of the top-level tree.
#include "rayloom/bvh/builder.h"
#include "rayloom/bvh/refit.h"
#include "rayloom/bvh/trees.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

void Trees::reserveTop() {
    size_t triangles = 0;
    for (uint32_t mesh = 0; mesh < meshes_.size(); ++mesh) triangles += inPlace_[treeOf(mesh)] != 0 ? meshes_[mesh].triangleCount : 0;
    const auto opened = static_cast<uint32_t>(triangles == 0 ? 0 : min<size_t>(triangles / X("OPEN", 128) + 32, X("OPENMAX", 16384)));
    braidBudget_ = {.nodes = opened, .pieces = static_cast<uint32_t>(opened * X("PIECES", 2))};

    // An opened node adds three items at most, and its root one more; the rest allows for sampling error.
    const size_t capacity = size_t{instances_.size()} + size_t{opened} * 4 + braidBudget_.pieces + min<size_t>(meshes_.size(), opened);
    slotPieces_ = {*device_, opened > 0 ? capacity * kWidth : 0};
    if (capacity == topNodes_.count) return;
    nodes_.release(std::exchange(topNodes_, {}));
    topNodes_ = nodes_.allocate(capacity);
    device_->fill(nodes_.data<NodeLink>() + topNodes_.first, 0xff, capacity * sizeof(NodeLink));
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
        launch(device, "bvh/braid1", nodes_.end() / stride, SampleNodeAreas{meshTrees(), stride, braiding.data()});
        launchGroups(device, "bvh/braid2", 1, ChooseThreshold{braidBudget_.nodes / stride, braiding.data()});
        launch(device, "bvh/braid3", nodes_.end(), OpenNodes{meshTrees(), braiding.data(), braidBudget_.pieces, out, float(X("CUT", 1)), float(X("FLAT", 0.5))});
    }
    launch(device, "bvh/instances", instances_.size(),
           AddInstances{nodes_.data(), instances_.data(), instanceBounds_.data(), braiding.data(), out, batch.data()});
    device.named("bvh/TOP", [&] {
    buildTrees(device, {items.span(), batch.span(), summaries_.data()}, options_,
               {nodes_.data(), nodes_.data<NodeLink>(), topNodes_, pieces.data(), braid ? slotPieces_.data() : nullptr});
    });
    ++counts_.topBuilds;
}

void Trees::refitTop() {
    Device& device = *device_;
    const Buffer<BatchEntry> batch(device, std::array<BatchEntry, 2>{{{0, kTopTree}, {topNodes_.count, kNone}}});
    const auto progress = Buffer<RefitProgress>::filled(device, topNodes_.count, 0);
    const TopBoxes leaves{nodes_.data(), pairs_.data(), instanceBounds_.data(), slotPieces_.data(), topNodes_.first};
    launch(device, "bvh/refit-top", topNodes_.count,
           RefitNodes<TopBoxes>{batch.span(), nodes_.data(), nodes_.data<NodeLink>(), summaries_.data(), progress.data(), leaves});
    unsettled_.topRefitted = true;
    ++counts_.topRefits;
}

}  // namespace rayloom::bvh
