#pragma once

#include "rayloom/bvh/triangle_pair.h"
#include "rayloom/math/affine.h"

namespace rayloom::bvh {

enum class Placement : uint32_t {
    /// Nothing to hit: removed, hidden, empty or with a singular transform.
    Absent,
    /// A ray enters it by a transform.
    Transformed,
    /// Its mesh's BLAS was built in world space for this very object, and the TLAS links straight into it.
    InPlace,
};

/// An object as traversal sees it, indexed by its id. Entering one costs four 16-byte loads.
struct alignas(64) Instance {
    Affine worldToBlas = Affine::identity();
    /// The tree's root, which the device fills in.
    uint32_t root = kEmptyRef;
    uint32_t tree = kNone;
    Placement placement = Placement::Absent;
    /// An object is tested if `ray mask & object mask` is not zero.
    uint32_t mask = kNone;

    /// Gives the ray in the tree's space, and sets `ref` to the root.
    RAYLOOM_HD Ray enter(const Ray& ray, uint32_t& ref) const {
        const Instance record = loadRecord(this);
        ref = record.root;
        return {record.worldToBlas.point(ray.origin), ray.tMin, record.worldToBlas.vector(ray.direction), ray.tMax};
    }
};
static_assert(sizeof(Instance) == 64 && offsetof(Instance, root) == 48);

/// What a kernel needs to trace rays. Valid until the next edit of the BVH.
struct SceneBvhView {
    const Node* nodes;
    const NodeLink* links;
    const TrianglePair* pairs;
    const Instance* instances;
    /// By slot, from that of the root: which split of its leaf a box of the TLAS holds. Null if none is cut.
    const SplitRef* splits;
    uint32_t root;
    /// If no instance is `Transformed`, a leaner traversal serves.
    bool hasTransforms;
    /// Where in the world the TLAS's space has its zero. Traversal takes rays in that space.
    Vec3 origin{};
};

/// Further TLASes over the same BLASes, each with instances of its own.
struct WorldTlases {
    uint32_t count = 0;
    uint32_t instancesEach = 0;
    const Instance* instances = nullptr;
    const TreeSummary* summaries = nullptr;

    /// With no worlds, `bvh` as they are.
    RAYLOOM_HD SceneBvhView in(SceneBvhView bvh, uint32_t world) const {
        return count == 0 ? bvh : in(bvh, world, summaries[world]);
    }

    RAYLOOM_HD SceneBvhView in(SceneBvhView bvh, uint32_t world, const TreeSummary& summary) const {
        bvh.instances = instances + world * instancesEach;
        bvh.splits = nullptr;
        bvh.root = summary.nodes.first;
        bvh.hasTransforms = true;
        return bvh;
    }
};

}  // namespace rayloom::bvh
