#include "rayloom/bvh/builder.h"

#include "rayloom/bvh/ploc.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

SortedItems sortItems(Device& device, const BuildInput& input, BuildPreset preset) {
    const auto count = static_cast<uint32_t>(input.items.size());
    const auto bounds = Buffer<AtomicBox>::filled(device, input.batch.size() - 1, 0xff);
    launchGroups(device, "bvh/bounds", divideUp(count, BoundCenters::kRun),
                 BoundCenters{input.items.data(), input.batch, bounds.data()});

    // A tree gets this many more key bits than it takes to count its items. The sort takes 8 a pass.
    const int leastSpare = preset == BuildPreset::FastTrace ? 16 : 10;
    const int countBits = std::bit_width(count);
    const int keyBits = divideUp(countBits + leastSpare, 8) * 8;

    SortedItems result{
        {{{device, count}, {device, count}}}, {{{device, count}, {device, count}}}, {}, keyBits - countBits};
    const auto arrays = [&](int which) {
        return SortArrays{result.keyStorage[which].data(), result.valueStorage[which].data()};
    };
    launch(device, "bvh/morton", count,
           EncodeKeys{input.items.data(), input.batch, bounds.data(), result.spareBits, arrays(0)});
    device.named("bvh/sort", [&] { result.sorted = device.sort(arrays(0), arrays(1), count, keyBits); });
    return result;
}

BinaryTrees clusterItems(Device& device, const BuildInput& input, const SortedItems& order, BuildPreset preset) {
    const size_t count = input.items.size();
    // One link past the end lets the scan in the collapse end on a total.
    BinaryTrees trees{{device, count}, Buffer<BinaryLink>::filled(device, count + 1, 0xff)};
    const auto meetings = Buffer<uint32_t>::filled(device, count, 0xff);
    const Buffer<Cluster> waiting(device, count);
    const auto mergeWithin = [&]<uint32_t Radius>() {
        launchGroups(
            device, "bvh/ploc", count,
            MergeClusters<Radius>{input.items.data(), input.batch, order.sorted, order.spareBits, meetings.data(),
                                  waiting.data(), trees.nodes.data(), trees.links.data(), input.summaries});
    };
    preset == BuildPreset::FastTrace ? mergeWithin.operator()<8>() : mergeWithin.operator()<4>();
    return trees;
}

void collapseTrees(Device& device, const BuildInput& input, const SortedItems& order, const BinaryTrees& binary,
                   bool compact, const NodeTarget& target) {
    const Buffer<uint32_t> ranks(device, binary.links.size());
    launch(device, "bvh/collapse", ranks.size(), MarkWideNodes{binary.links.data(), ranks.data()});
    device.named("bvh/compact", [&] { device.exclusiveScan(ranks.span()); });
    if (!compact) device.fill(target.nodes + target.range.first, 0, target.range.count * sizeof(Node));
    device.fill(target.links + target.range.first, 0xff, target.range.count * sizeof(NodeLink));
    launch(device, "bvh/emit", input.items.size(),
           EmitWideNodes{input.items.data(), input.batch, order.sorted.values, binary.nodes.data(), binary.links.data(),
                         ranks.data(), compact, target, input.summaries});
}

void buildTrees(Device& device, BuildInput input, const BuildOptions& options, const NodeTarget& target) {
    // The CPU has the true count at hand, where a GPU would have to be waited for.
    if (!device.isCuda()) input.items = input.items.first(input.batch.back().first);
    const SortedItems order = sortItems(device, input, options.preset);
    const BinaryTrees binary = clusterItems(device, input, order, options.preset);
    collapseTrees(device, input, order, binary, options.compact, target);
}

}  // namespace rayloom::bvh
