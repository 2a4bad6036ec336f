#pragma once

#include "rayloom/bvh/triangle_pair.h"
#include "rayloom/math/affine.h"

namespace rayloom::bvh {

enum class Placement : uint32_t {
    /// Nothing to hit: removed, hidden, empty or with a singular transform.
    Absent,
    /// A ray enters it by a transform.
    Transformed,
    /// Its mesh's tree was built in world space for this very object, and the top level links straight into it.
    InPlace,
};

/// An object as traversal sees it, indexed by its id. Entering one costs four 16-byte loads.
struct alignas(64) Instance {
    Affine worldToTree = Affine::identity();
    /// The tree's root, which the device fills in.
    uint32_t root = kEmptyRef;
    uint32_t tree = kNone;
    Placement placement = Placement::Absent;
    /// A query with a mask sees the objects whose own shares a bit with it.
    uint32_t mask = kNone;

    /// Gives the ray in the tree's space, and sets `ref` to the root.
    RAYLOOM_HD Ray enter(const Ray& ray, uint32_t& ref) const {
        const Instance record = loadRecord(this);
        ref = record.root;
        return {record.worldToTree.point(ray.origin), ray.tMin, record.worldToTree.vector(ray.direction), ray.tMax};
    }
};
static_assert(sizeof(Instance) == 64 && offsetof(Instance, root) == 48);

/// What a kernel needs to trace rays. Valid until the next edit of the trees.
struct TreesView {
    const Node* nodes;
    const NodeLink* links;
    const TrianglePair* pairs;
    const Instance* instances;
    /// By slot, from that of the root: which piece of its leaf a box of the top level holds. Null if none is cut.
    const Piece* pieces;
    uint32_t root;
    /// If no instance is `Transformed`, a leaner traversal serves.
    bool hasTransforms;
    /// Where in the world the trees' space has its zero. Traversal takes rays in that space.
    Vec3 origin{};
};

/// Further top levels over the same mesh trees, each with instances of its own.
struct WorldTrees {
    uint32_t count = 0;
    uint32_t instancesEach = 0;
    const Instance* instances = nullptr;
    const TreeSummary* summaries = nullptr;

    /// With no worlds, `trees` as they are.
    RAYLOOM_HD TreesView in(TreesView trees, uint32_t world) const {
        return count == 0 ? trees : in(trees, world, summaries[world]);
    }

    RAYLOOM_HD TreesView in(TreesView trees, uint32_t world, const TreeSummary& summary) const {
        trees.instances = instances + world * instancesEach;
        trees.pieces = nullptr;
        trees.root = summary.nodes.first;
        trees.hasTransforms = true;
        return trees;
    }
};

}  // namespace rayloom::bvh
