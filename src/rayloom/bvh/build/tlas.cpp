// Builds and refits of the TLAS, and builds of the worlds'.
#include "rayloom/bvh/build/builder.h"
#include "rayloom/bvh/build/refit.h"
#include "rayloom/bvh/build/scene_bvh.h"
#include "rayloom/bvh/build/world_tlas.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

void SceneBvh::reserveTlas() {
    size_t triangles = 0;
    for (uint32_t mesh = 0; mesh < meshes_.size(); ++mesh)
        triangles += inPlace_[blasOf(mesh)] != 0 ? meshes_[mesh].triangleCount : 0;
    // More nodes than this cost build time and memory, and trace no faster.
    constexpr size_t kTrianglesForEachNode = 128;
    constexpr size_t kMostNodes = 16384;
    const bool braid = triangles > 0 && options_.preset == BuildPreset::FastTrace;
    const auto opened = static_cast<uint32_t>(braid ? min(triangles / kTrianglesForEachNode + 32, kMostNodes) : 0);
    braidBudget_ = {.nodes = opened, .splits = 3 * opened};

    // An opened node adds three references at most, and its root one more; the rest allows for sampling error.
    const size_t capacity =
        size_t{instances_.size()} + size_t{opened} * 4 + braidBudget_.splits + min<size_t>(meshes_.size(), opened);
    slotSplits_ = {*device_, opened > 0 ? capacity * kWidth : 0};
    reserveNodes(tlasNodes_, capacity);
}

void SceneBvh::reserveNodes(Range& range, size_t count) {
    if (count == range.count) return;
    nodes_.release(std::exchange(range, {}));
    range = nodes_.allocate(count);
    // Part of the range stays unused, but is copied along whenever the buffers move.
    device_->fill(nodes_.data() + range.first, 0, count * sizeof(Node));
    device_->fill(nodes_.data<NodeLink>() + range.first, 0xff, count * sizeof(NodeLink));
}

WorldTlases SceneBvh::buildWorlds(std::span<const Instance> instances, uint32_t count) {
    Device& device = *device_;
    reserveNodes(worldNodes_, instances.size());
    if (worldSummaries_.size() != count) worldSummaries_ = {device, count};
    if (count == 0) return {};
    const WorldTlases worlds{count, worldNodes_.count / count, instances.data(), worldSummaries_.data()};
    const Buffer<PrimRef> primRefs(device, instances.size());
    const Buffer<BatchEntry> batch(device, count + 1);
    launch(device, "bvh/top-items", primRefs.size(),
           ListWorldPrimRefs{worlds, nodes_.data(), primRefs.data(), batch.data()});
    buildTrees(device, {primRefs.span(), batch.span(), worldSummaries_.data()}, {},
               {nodes_.data(), nodes_.data<NodeLink>(), worldNodes_});
    launch(device, "bvh/emit", primRefs.size(), MarkAsTree{nodes_.data<NodeLink>() + worldNodes_.first, kTlas});
    return worlds;
}

void SceneBvh::buildTlas() {
    Device& device = *device_;
    const bool braid = braidBudget_.nodes > 0;
    const Buffer<PrimRef> primRefs(device, tlasNodes_.count);
    const Buffer<SplitRef> splits(device, tlasNodes_.count);
    const Buffer<BatchEntry> batch(device, 2);
    const auto braiding = Buffer<Braiding>::filled(device, braid ? 1 : 0, 0);
    const TlasPrimRefs out{primRefs.data(), splits.data(), instances_.size(), tlasNodes_.count};
    if (braid) {
        // With this many samples above the threshold, their count is good to about 4%.
        constexpr uint32_t kSamples = 512;
        const uint32_t stride = max(1U, braidBudget_.nodes / kSamples);
        launch(device, "bvh/braid", nodes_.end() / stride, SampleNodeAreas{blasView(), stride, braiding.data()});
        launchGroups(device, "bvh/braid", 1, ChooseThreshold{braidBudget_.nodes / stride, braiding.data()});
        launch(device, "bvh/braid", nodes_.end(), OpenNodes{blasView(), braiding.data(), braidBudget_.splits, out});
    }
    launch(device, "bvh/top-items", out.capacity,
           FinishTlasPrimRefs{{nodes_.data(), pairs_.data(), instanceBounds_.data()},
                              instances_.data(),
                              braiding.data(),
                              out,
                              batch.data()});
    // Every ray goes through the TLAS, so it gets the better build under either preset.
    buildTrees(
        device, {primRefs.span(), batch.span(), summaries_.data()}, {.compact = options_.compact},
        {nodes_.data(), nodes_.data<NodeLink>(), tlasNodes_, splits.data(), braid ? slotSplits_.data() : nullptr});
    ++counts_.tlasBuilds;
}

void SceneBvh::refitTlas() {
    Device& device = *device_;
    const auto progress = Buffer<RefitProgress>::filled(device, tlasNodes_.count, 0);
    const TlasLeaves leaves{
        {nodes_.data(), pairs_.data(), instanceBounds_.data()}, slotSplits_.data(), tlasNodes_.first};
    launch(
        device, "bvh/refit-top", tlasNodes_.count,
        RefitNodes<TlasLeaves>{{}, nodes_.data(), nodes_.data<NodeLink>(), summaries_.data(), progress.data(), leaves});
    unsettled_.tlasRefitted = true;
    ++counts_.tlasRefits;
}

}  // namespace rayloom::bvh
