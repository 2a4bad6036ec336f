// Builds and refits of the BLASes, a batch at a time.

#include "rayloom/bvh/build/builder.h"
#include "rayloom/bvh/build/refit.h"
#include "rayloom/bvh/build/scene_bvh.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {
namespace {

/// Numbers `countOf(mesh)` pieces of work for each mesh in turn.
template <class CountOf> std::vector<BatchEntry> numberWork(std::span<const uint32_t> meshes, const CountOf& countOf) {
    std::vector<BatchEntry> entries;
    entries.reserve(meshes.size() + 1);
    size_t total = 0;
    for (const uint32_t mesh : meshes) {
        entries.push_back({static_cast<uint32_t>(total), blasOf(mesh)});
        total += countOf(mesh);
    }
    if (total > kMaxIndex) throw Error("the scene has more than {} distinct triangles", kMaxIndex);
    entries.push_back({static_cast<uint32_t>(total), kNone});
    return entries;
}

/// Pairs the batch's triangles into `write.pairs`, and describes them to the builder.
void pairTriangles(Device& device, uint32_t count, WritePairs write) {
    const auto edgeSlots = Buffer<uint64_t>::filled(device, EdgeTable::sizeFor(count), 0xff);
    const Buffer<Match> matches(device, count);
    const Buffer<uint32_t> partners(device, count);
    const Buffer<uint32_t> ranks(device, count + 1);
    const EdgeTable edges{edgeSlots.span()};
    launch(device, "bvh/pairs", count, MatchNeighbors{write.batch, edges, matches.data()});
    launch(device, "bvh/pairs", count + 1,
           MatchOffers{write.batch, edges, matches.data(), partners.data(), ranks.data()});
    device.named("bvh/pairs", [&] { device.exclusiveScan(ranks.span()); });
    write.matches = matches.data();
    write.partners = partners.data();
    write.ranks = ranks.data();
    launch(device, "bvh/leaves", count + 1, write);
}

}  // namespace

void SceneBvh::buildBlases(const Batch& batch) {
    if (batch.meshes.empty()) return;
    Device& device = *device_;
    const std::vector<BatchEntry> hostEntries =
        numberWork(batch.meshes, [&](uint32_t mesh) { return meshes_[mesh].triangleCount; });
    const uint32_t count = hostEntries.back().first;
    // If anything below throws, the next `settle` frees both ranges.
    unsettled_.pairs = pairs_.allocate(count);
    unsettled_.nodes = nodes_.allocate(count);

    const Buffer<MeshSource> sources(device, batch.sources);
    const Buffer<BatchEntry> entries(device, hostEntries);
    const Buffer<PrimRef> primRefs(device, count);
    const Buffer<BatchEntry> primRefBatch(device, hostEntries.size());
    pairTriangles(device, count,
                  {.batch = {sources.data(), entries.span()},
                   .pairs = pairs_.data(),
                   .firstPair = unsettled_.pairs.first,
                   .primRefs = primRefs.data(),
                   .primRefBatch = primRefBatch.data()});
    buildTrees(device, {primRefs.span(), primRefBatch.span(), summaries_.data()}, options_,
               {nodes_.data(), nodes_.data<NodeLink>(), unsettled_.nodes});
    unsettled_.built = batch.meshes;
    counts_.blasBuilds += batch.meshes.size();
}

void SceneBvh::keepUsedRanges(std::span<const TreeSummary> summaries) {
    Range& spareNodes = unsettled_.nodes;
    Range& sparePairs = unsettled_.pairs;
    const uint32_t firstPair = sparePairs.first;
    for (const uint32_t mesh : unsettled_.built) {
        const TreeSummary& summary = summaries[blasOf(mesh)];
        meshes_[mesh].nodes = summary.nodes;
        meshes_[mesh].pairs = {firstPair + summary.primRefs.first, summary.primRefs.count};
        // The trees lie in order from the start of each range.
        spareNodes = {summary.nodes.end(), spareNodes.count - summary.nodes.count};
        sparePairs = {meshes_[mesh].pairs.end(), sparePairs.count - summary.primRefs.count};
    }
    nodes_.release(spareNodes);
    pairs_.release(sparePairs);
}

void SceneBvh::refitBlases(const Batch& batch) {
    if (batch.meshes.empty()) return;
    Device& device = *device_;
    const size_t entryCount = batch.meshes.size() + 1;
    std::vector<BatchEntry> hostEntries =
        numberWork(batch.meshes, [&](uint32_t mesh) { return meshes_[mesh].pairs.count; });
    const uint32_t pairCount = hostEntries.back().first;
    std::ranges::copy(numberWork(batch.meshes, [&](uint32_t mesh) { return meshes_[mesh].nodes.count; }),
                      std::back_inserter(hostEntries));
    const uint32_t nodeCount = hostEntries.back().first;

    const Buffer<MeshSource> sources(device, batch.sources);
    const Buffer<BatchEntry> entries(device, hostEntries);
    const auto progress = Buffer<RefitProgress>::filled(device, nodeCount, 0);
    launch(device, "bvh/refit-leaves", pairCount,
           UpdatePairs{{sources.data(), entries.span().first(entryCount)}, pairs_.data()});
    launch(device, "bvh/refit", nodeCount,
           RefitNodes<PairBoxes>{entries.span().last(entryCount),
                                 nodes_.data(),
                                 nodes_.data<NodeLink>(),
                                 summaries_.data(),
                                 progress.data(),
                                 {pairs_.data()}});
    unsettled_.refitted = batch.meshes;
    counts_.blasRefits += batch.meshes.size();
}

}  // namespace rayloom::bvh
