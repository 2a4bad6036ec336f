#include "rayloom/bvh/build/builder.h"

#include "rayloom/bvh/build/ploc.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

SortedPrimRefs sortPrimRefs(Device& device, const BuildInput& input, BuildPreset preset) {
    const auto count = static_cast<uint32_t>(input.primRefs.size());
    const auto bounds = Buffer<AtomicBox>::filled(device, input.batch.size() - 1, 0xff);
    launchGroups(device, "bvh/bounds", divideUp(count, BoundCenters::kRun),
                 BoundCenters{input.primRefs.data(), input.batch, bounds.data()});

    // A tree gets this many more key bits than it takes to count its references. The sort takes 8 a pass.
    const int leastSpare = preset == BuildPreset::FastTrace ? 16 : 10;
    const int countBits = std::bit_width(count);
    const int keyBits = divideUp(countBits + leastSpare, 8) * 8;

    SortedPrimRefs result{
        {{{device, count}, {device, count}}}, {{{device, count}, {device, count}}}, {}, keyBits - countBits};
    const auto arrays = [&](int which) {
        return SortArrays{result.keyStorage[which].data(), result.valueStorage[which].data()};
    };
    launch(device, "bvh/morton", count,
           EncodeKeys{input.primRefs.data(), input.batch, bounds.data(), result.spareBits, arrays(0)});
    device.named("bvh/sort", [&] { result.sorted = device.sort(arrays(0), arrays(1), count, keyBits); });
    return result;
}

BinaryTrees clusterPrimRefs(Device& device, const BuildInput& input, const SortedPrimRefs& order, BuildPreset preset) {
    const size_t count = input.primRefs.size();
    // One link past the end lets the scan in the collapse end on a total.
    BinaryTrees trees{{device, count}, Buffer<BinaryLink>::filled(device, count + 1, 0xff)};
    const auto meetings = Buffer<uint32_t>::filled(device, count, 0xff);
    const Buffer<Cluster> waiting(device, count);
    const auto mergeWithin = [&]<uint32_t Radius>() {
        launchGroups(device, "bvh/ploc", count,
                     MergeClusters<Radius>{.primRefs = input.primRefs.data(),
                                           .batch = input.batch,
                                           .sorted = order.sorted,
                                           .spareBits = order.spareBits,
                                           .meetings = meetings.data(),
                                           .waiting = waiting.data(),
                                           .nodes = trees.nodes.data(),
                                           .links = trees.links.data(),
                                           .summaries = input.summaries});
    };
    preset == BuildPreset::FastTrace ? mergeWithin.operator()<8>() : mergeWithin.operator()<4>();
    return trees;
}

void collapseTrees(Device& device, const BuildInput& input, const SortedPrimRefs& order, const BinaryTrees& binary,
                   bool compact, const NodeTarget& target) {
    const Buffer<uint32_t> ranks(device, binary.links.size());
    launch(device, "bvh/collapse", ranks.size(), MarkWideNodes{binary.links.data(), ranks.data()});
    device.named("bvh/compact", [&] { device.exclusiveScan(ranks.span()); });
    if (!compact) device.fill(target.nodes + target.range.first, 0, target.range.count * sizeof(Node));
    device.fill(target.links + target.range.first, 0xff, target.range.count * sizeof(NodeLink));
    launch(device, "bvh/emit", input.primRefs.size(),
           EmitWideNodes{.primRefs = input.primRefs.data(),
                         .batch = input.batch,
                         .order = order.sorted.values,
                         .binaryNodes = binary.nodes.data(),
                         .binaryLinks = binary.links.data(),
                         .ranks = ranks.data(),
                         .compact = compact,
                         .target = target,
                         .summaries = input.summaries});
}

void buildTrees(Device& device, BuildInput input, const BuildOptions& options, const NodeTarget& target) {
    // The CPU has the true count at hand, where a GPU would have to be waited for.
    if (!device.isCuda()) input.primRefs = input.primRefs.first(input.batch.back().first);
    const SortedPrimRefs order = sortPrimRefs(device, input, options.preset);
    const BinaryTrees binary = clusterPrimRefs(device, input, order, options.preset);
    collapseTrees(device, input, order, binary, options.compact, target);
}

}  // namespace rayloom::bvh
