// Counts the surfaces that a ray passes through.
#pragma once

#include "rayloom/bvh/instance.h"
#include "rayloom/bvh/traverse/stackless.h"
#include "rayloom/bvh/traverse/triangle_test.h"

namespace rayloom::bvh {

/// A leaf that is cut is met once for each split, and a hit counts in the one that it lies in.
RAYLOOM_HD bool liesInSplit(const TrianglePair& pair, bool second, Vec2 uv, SplitRef split) {
    const Box whole = pair.bounds();
    const int axis = largestAxis(whole.extent());
    const Vec3 point =
        interpolate(pair.corner(second ? 2 : 0), pair.corner(second ? 3 : 1), pair.corner(second ? 0 : 2), uv);
    return cellOf((point[axis] - whole.lo[axis]) / whole.extent()[axis], split.count) == split.index;
}

/// Of the hits that `accepts(hit)`. One on an edge or a corner counts once, so from inside a closed mesh the count is
/// odd.
template <class Accepts>
RAYLOOM_HD uint32_t countCrossings(const SceneBvhView& bvh, const Ray& ray, const Accepts& accepts) {
    if (!ray.canHit()) return 0;
    uint32_t count = 0;
    for (StacklessTraversal top(bvh.nodes, bvh.links, bvh.root, ray);;) {
        uint32_t root = top.next(ray.tMax);
        if (root == kEmptyRef) return count;
        Ray local = ray;
        ObjectId instance = ObjectId::None;
        if ((root & kInstanceBit) != 0) {
            instance = ObjectId{leafIndex(root)};
            local = bvh.instances[leafIndex(root)].enter(ray, root);
        }
        const SplitRef split =
            isLeaf(root) && bvh.splits != nullptr ? bvh.splits[top.place() - kWidth * bvh.root] : SplitRef{};
        const ShearedRay sheared(local.origin, local.direction);
        const auto countIn = [&](uint32_t pair) {
            sheared.intersect<true>(bvh.pairs, pair, [&](bool second, float t, Vec2 uv) {
                if (!(t >= max(0.0F, ray.tMin) && t <= ray.tMax)) return;
                if (split.count > 0 && !liesInSplit(bvh.pairs[pair], second, uv, split)) return;
                if (accepts(PairHit{t, uv, 2 * pair + (second ? 1 : 0), instance}.resolve(bvh.pairs))) ++count;
            });
        };
        if (isLeaf(root)) {
            countIn(leafIndex(root));
            continue;
        }
        StacklessTraversal traversal(bvh.nodes, bvh.links, root, local);
        for (uint32_t leaf = traversal.next(ray.tMax); leaf != kEmptyRef; leaf = traversal.next(ray.tMax))
            countIn(leafIndex(leaf));
    }
}

}  // namespace rayloom::bvh
