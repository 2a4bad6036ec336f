// Counts the surfaces that a ray passes through.
#pragma once

#include "rayloom/bvh/instance.h"
#include "rayloom/bvh/walk.h"

namespace rayloom::bvh {

/// A leaf that is cut is met once for each piece, and a hit counts in the one that it lies in.
RAYLOOM_HD bool liesInPiece(const TrianglePair& pair, bool second, Vec2 uv, Piece piece) {
    const Box whole = pair.bounds();
    const int axis = largestAxis(whole.extent());
    const Vec3 point =
        interpolate(pair.corner(second ? 2 : 0), pair.corner(second ? 3 : 1), pair.corner(second ? 0 : 2), uv);
    return cellOf((point[axis] - whole.lo[axis]) / whole.extent()[axis], piece.count) == piece.index;
}

/// Of the hits that `accepts(hit)`. One on an edge or a corner counts once, so from inside a closed mesh the count is
/// odd.
template <class Accepts>
RAYLOOM_HD uint32_t countCrossings(const TreesView& trees, const Ray& ray, const Accepts& accepts) {
    if (!ray.canHit()) return 0;
    uint32_t count = 0;
    for (Walk top(trees.nodes, trees.links, trees.root, ray);;) {
        uint32_t root = top.next(ray.tMax);
        if (root == kEmptyRef) return count;
        Ray local = ray;
        ObjectId instance = ObjectId::None;
        if ((root & kInstanceBit) != 0) {
            instance = ObjectId{leafIndex(root)};
            local = trees.instances[leafIndex(root)].enter(ray, root);
        }
        const Piece piece =
            isLeaf(root) && trees.pieces != nullptr ? trees.pieces[top.place() - kWidth * trees.root] : Piece{};
        const ShearedRay sheared(local.origin, local.direction);
        const auto countIn = [&](uint32_t pair) {
            sheared.intersect<true>(trees.pairs, pair, [&](bool second, float t, Vec2 uv) {
                if (!(t >= max(0.0F, ray.tMin) && t <= ray.tMax)) return;
                if (piece.count > 0 && !liesInPiece(trees.pairs[pair], second, uv, piece)) return;
                if (accepts(PairHit{t, uv, 2 * pair + (second ? 1 : 0), instance}.resolve(trees.pairs))) ++count;
            });
        };
        if (isLeaf(root)) {
            countIn(leafIndex(root));
            continue;
        }
        Walk walk(trees.nodes, trees.links, root, local);
        for (uint32_t leaf = walk.next(ray.tMax); leaf != kEmptyRef; leaf = walk.next(ray.tMax))
            countIn(leafIndex(leaf));
    }
}

}  // namespace rayloom::bvh
