// The invariants of each stage of a build.
#include "rayloom/bvh/build/builder.h"

#include <numeric>

#include "rayloom/bvh/build/box_tree.h"
#include "rayloom/bvh/build/ploc.h"
#include "support/scenes.h"

namespace rayloom::test {
namespace {

using namespace bvh;

bool contains(const Box& outer, const Box& inner) {
    return min(outer.lo, inner.lo) == outer.lo && max(outer.hi, inner.hi) == outer.hi;
}

/// One batch of trees of awkward sizes, the last of them all equal boxes.
class Builder : public OnEachDevice {
protected:
    void makeInput() {
        Random random(3);
        const std::array<uint32_t, 9> sizes{1, 2, 3, 16, 17, 33, 5000, 64, 300};
        for (uint32_t tree = 0; tree < sizes.size(); ++tree) {
            entries.push_back({static_cast<uint32_t>(primRefs.size()), tree});
            for (uint32_t i = 0; i < sizes[tree]; ++i) {
                const Vec3 center = tree + 1 == sizes.size() ? Vec3{} : random.point(10);
                const Vec3 half = tree + 1 == sizes.size() ? Vec3::all(1.0F) : abs(random.point(0.5F));
                primRefs.push_back(PrimRef::of(Box{center, center}.padded(half),
                                               kLeafBit | static_cast<uint32_t>(primRefs.size()), tree));
            }
        }
        entries.push_back({static_cast<uint32_t>(primRefs.size()), kNone});
        primRefBuffer = {device(), primRefs};
        entryBuffer = {device(), entries};
        summaryBuffer = Buffer<TreeSummary>::filled(device(), sizes.size(), 0);
    }

    BuildInput input() {
        if (primRefs.empty()) makeInput();
        return {primRefBuffer.span(), entryBuffer.span(), summaryBuffer.data()};
    }

    struct WideTrees {
        std::vector<Node> nodes;
        std::vector<NodeLink> links;
        std::vector<TreeSummary> summaries;
    };

    WideTrees build(const BuildOptions& options) {
        const BuildInput in = input();
        const auto nodes = Buffer<Node>::filled(device(), primRefs.size(), 0);
        const Buffer<NodeLink> links(device(), primRefs.size());
        buildTrees(device(), in, options, {nodes.data(), links.data(), {0, static_cast<uint32_t>(primRefs.size())}});
        return {nodes.download(), links.download(), summaryBuffer.download()};
    }

    /// Checks a subtree's boxes and links, marks what it reaches, and returns its exact bounds.
    Box visitWide(const WideTrees& trees, uint32_t index, uint32_t tree, std::vector<int>& primRefVisits,
                  std::vector<int>& nodeVisits) {
        ++nodeVisits[index];
        EXPECT_EQ(trees.links[index].tree, tree);
        Box whole = Box::empty();
        for (int slot = 0; slot < kWidth; ++slot) {
            const uint32_t ref = trees.nodes[index].children[slot];
            if (ref == kEmptyRef) continue;
            Box exact{};
            if (isLeaf(ref)) {
                ++primRefVisits[leafIndex(ref)];
                EXPECT_EQ(primRefs[leafIndex(ref)].entry, tree);
                exact = primRefs[leafIndex(ref)].box();
            } else {
                EXPECT_EQ(trees.links[ref].place, kWidth * index + slot);
                EXPECT_LE(trees.nodes[ref].area(), trees.nodes[index].area());
                exact = visitWide(trees, ref, tree, primRefVisits, nodeVisits);
            }
            const Box stored = trees.nodes[index].childBounds(slot);
            EXPECT_TRUE(contains(stored, exact));
            EXPECT_TRUE(contains(exact.padded(trees.nodes[index].cell * 1.5F), stored));
            whole.grow(exact);
        }
        return whole;
    }

    std::vector<PrimRef> primRefs;
    std::vector<BatchEntry> entries;
    Buffer<PrimRef> primRefBuffer;
    Buffer<BatchEntry> entryBuffer;
    Buffer<TreeSummary> summaryBuffer;
};
ON_EACH_DEVICE(Builder);

TEST(MortonCode, InterleavesTheBitsOfXThenYThenZ) {
    Random random(4);
    for (int trial = 0; trial < 100; ++trial) {
        const Triangle cell{random.below(1 << 21), random.below(1 << 21), random.below(1 << 21)};
        uint64_t expected = 0;
        for (int bit = 20; bit >= 0; --bit)
            expected = expected << 3 | (cell.x >> bit & 1) << 2 | (cell.y >> bit & 1) << 1 | (cell.z >> bit & 1);
        EXPECT_EQ(mortonCode(cell.as<float>() * 0x1p-21F), expected);
    }
}

TEST_P(Builder, SortingPutsEachTreesReferencesInMortonOrderOfTheirOwnBounds) {
    const SortedPrimRefs result = sortPrimRefs(device(), input(), BuildPreset::FastTrace);
    const std::vector<uint32_t> order = download(device(), result.sorted.values, primRefs.size());
    EXPECT_TRUE(std::ranges::is_sorted(download(device(), result.sorted.keys, primRefs.size())));
    EXPECT_EQ(std::set(order.begin(), order.end()).size(), primRefs.size());

    for (size_t tree = 0; tree + 2 < entries.size(); ++tree) {
        const std::span<const uint32_t> own(&order[entries[tree].first], entries[tree + 1].first - entries[tree].first);
        Box centers = Box::empty();
        for (const uint32_t primRef : own) {
            ASSERT_EQ(primRefs[primRef].entry, tree);
            centers.grow(primRefs[primRef].box().center());
        }
        const auto coarseCode = [&](uint32_t primRef) {
            return mortonCode((primRefs[primRef].box().center() - centers.lo) / maxComponent(centers.extent())) >> 54;
        };
        EXPECT_TRUE(std::ranges::is_sorted(own, {}, coarseCode));
    }
}

TEST_P(Builder, ClusteringEndsInOneShallowTreeWithExactBoxesEvenOnDuplicates) {
    const SortedPrimRefs order = sortPrimRefs(device(), input(), BuildPreset::FastTrace);
    const BinaryTrees binary = clusterPrimRefs(device(), input(), order, BuildPreset::FastTrace);
    const std::vector<BinaryLink> links = binary.links.download();
    std::vector<int> visits(primRefs.size());
    const std::function<Box(uint32_t, uint32_t, int)> visit = [&](uint32_t ref, uint32_t parent, int depth) {
        EXPECT_LT(depth, 32);
        if (ref == kEmptyRef) return Box::empty();
        if (isLeaf(ref)) {
            ++visits[leafIndex(ref)];
            return primRefs[leafIndex(ref)].box();
        }
        EXPECT_EQ(links[ref].parent, parent);
        const BinaryNode node = download(device(), binary.nodes.data() + ref, 1).front();
        const Box box = merge(visit(node.left, ref, depth + 1), visit(node.right, ref, depth + 1));
        EXPECT_TRUE(box.lo == node.lo && box.hi == node.hi);
        return box;
    };
    for (size_t tree = 0; tree + 1 < entries.size(); ++tree) visit(entries[tree].first, BinaryLink::kRoot, 0);
    EXPECT_EQ(visits, std::vector(primRefs.size(), 1));
}

TEST_P(Builder, WideTreesHoldEachReferenceOnceInBoxesRoundedOutward) {
    for (const BuildOptions options :
         {BuildOptions{}, BuildOptions{.compact = false}, BuildOptions{.preset = BuildPreset::FastBuild}}) {
        const WideTrees trees = build(options);
        std::vector<int> primRefVisits(primRefs.size());
        std::vector<int> nodeVisits(primRefs.size());
        for (uint32_t tree = 0; tree < trees.summaries.size(); ++tree)
            visitWide(trees, trees.summaries[tree].nodes.first, tree, primRefVisits, nodeVisits);
        EXPECT_EQ(primRefVisits, std::vector(primRefs.size(), 1));
        for (size_t node = 0; node < primRefs.size(); ++node)
            ASSERT_EQ(nodeVisits[node], trees.links[node].tree == kNone ? 0 : 1);
    }
}

TEST_P(Builder, CompactionStartsAtZeroAndLeavesNoUnreachableNode) {
    const WideTrees trees = build({});
    uint32_t end = 0;
    for (const TreeSummary& summary : trees.summaries) {
        EXPECT_EQ(summary.nodes.first, end);
        end = summary.nodes.end();
    }
    for (uint32_t node = 0; node < primRefs.size(); ++node) ASSERT_EQ(trees.links[node].tree != kNone, node < end);
    EXPECT_LT(end, primRefs.size() * 6 / 10);
    EXPECT_EQ(build({.compact = false}).summaries.back().nodes.end(), primRefs.size());
}

TEST(SlotPlan, KeepsAsOneNodeWhatWouldCostMoreSpreadOut) {
    // Two cheap leaves dissolve into their parent for nothing.
    SlotCosts pair{};
    EXPECT_EQ(planSlots(5, {}, {}, pair).leftShare(2), 1);
    EXPECT_EQ(pair, (SlotCosts{5, 0, 0}));
    // Two large pairs cost 10 in two slots. As one node of area 6, all four leaves fit.
    SlotCosts four{};
    const SlotPlan plan = planSlots(6, pair, pair, four);
    EXPECT_TRUE(plan.isWide(2));
    EXPECT_EQ(plan.leftShare(4), 2);
    EXPECT_EQ(four, (SlotCosts{6, 6, 5}));
}

TEST_P(Builder, ABoxTreeFindsEveryBoxThatARayMeetsAndFewOthers) {
    Random random(5);
    std::vector<Box> boxes(70'000);
    for (Box& box : boxes) {
        const Vec3 center = random.point();
        box = Box{center, center}.padded(abs(random.point(0.02F)));
    }
    boxes[7] = Box::empty();
    boxes[8].hi.x = kNan;
    const BoxTree tree(device(), Buffer<Box>(device(), boxes).span());
    const std::vector<Node> nodes = download(device(), tree.view().nodes, tree.summary().nodes.count);
    const std::vector<NodeLink> links = download(device(), tree.view().links, nodes.size());

    size_t met = 0;
    size_t visited = 0;
    for (const Ray& ray : randomRays(random, 100, 1)) {
        std::set<uint32_t> found;
        BoxTreeView{nodes.data(), links.data()}.forEachBox(
            ray, [&](uint32_t box) { EXPECT_TRUE(found.insert(box).second); });
        visited += found.size();
        for (uint32_t box = 9; box < boxes.size(); ++box) {
            const Vec3 a = (boxes[box].lo - ray.origin) / ray.direction;
            const Vec3 b = (boxes[box].hi - ray.origin) / ray.direction;
            if (max(ray.tMin, maxComponent(min(a, b))) > min(ray.tMax, -maxComponent(-max(a, b)))) continue;
            ++met;
            ASSERT_TRUE(found.contains(box));
        }
    }
    EXPECT_GT(met, 500);
    EXPECT_LT(visited, met * 5 / 4);
}

TEST_P(Builder, LeavesHoldEachTriangleOnceAndPairThoseThatAreOutOfOrder) {
    Random random(6);
    SceneStore scene(sharedDevice());
    const Mesh mesh = makeTerrain(random, 30);
    addObject(scene, mesh);
    scene.commit();

    std::vector<int> seen(mesh.triangleCount());
    uint32_t leaves = 0;
    for (size_t found = 0; found < seen.size(); ++leaves) {
        const TrianglePair pair = download(device(), scene.flat().bvh.pairs + leaves, 1).front();
        for (int half = 0; half < 2 && pair.names.triangles[half] != kNone; ++half, ++found) {
            ++seen.at(pair.names.triangles[half]);
            const Triangle corners =
                MeshSource::rotated(mesh.triangles[pair.names.triangles[half]], pair.names.rotations[half]);
            for (int corner = 0; corner < 3; ++corner)
                ASSERT_EQ(pair.corner((2 * half + corner) % 4), mesh.points[corners[corner]]);
        }
    }
    EXPECT_EQ(seen, std::vector(seen.size(), 1));
    // Neighbours in the list alone would give about 0.8.
    EXPECT_LT(leaves, mesh.triangleCount() * 7 / 10);
}

}  // namespace
}  // namespace rayloom::test
