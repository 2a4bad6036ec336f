// What one ray has found so far, however it gets to the leaves.
//
// A job supplies the rays and takes the results:
//   static constexpr HitMode kMode;
//   static constexpr bool kFilters;               whether `accepts` is to be asked
//   uint32_t count() const;                       may read device memory
//   Ray ray(uint32_t i) const;
//   bool accepts(uint32_t i, const Hit&) const;   must give the same answer if asked twice
//   void finish(uint32_t i, const Hit&) const;
// and, if its rays are in different worlds:
//   SceneBvhView bvhOf(uint32_t i, const SceneBvhView&) const;
#pragma once

#include "rayloom/bvh/instance.h"
#include "rayloom/bvh/traverse/stackless.h"
#include "rayloom/bvh/traverse/triangle_test.h"

namespace rayloom::bvh {

/// `Transforms` may be false for a TLAS that has no `Transformed` instance.
template <class Job, bool Transforms> class HitSearch {
public:
    static constexpr bool kClosest = Job::kMode == HitMode::Closest;

    RAYLOOM_HD HitSearch(const SceneBvhView& bvh, const Job& job) : bvh_(bvh), job_(job) {}

    /// Returns the ray.
    RAYLOOM_HD Ray start(uint32_t rayIndex) {
        const Ray ray = job_.ray(rayIndex);
        rayIndex_ = rayIndex;
        shearedRay_ = {ray.origin, ray.direction};
        tMin_ = ray.tMin > 0 ? ray.tMin : 0.0F;
        hit_ = {.t = min(std::numeric_limits<float>::max(), std::fabs(ray.tMax)),
                .half = kNone,
                .instance = ObjectId::None};
        instance_ = ObjectId::None;
        return ray;
    }

    /// Moves into an instance's space or, with `None`, back to the world's. Returns the ray there, and sets `root` on
    /// entering.
    RAYLOOM_HD Ray moveTo(ObjectId instance, uint32_t& root) {
        Ray ray = job_.ray(rayIndex_);
        instance_ = instance;
        if (Transforms && instance != ObjectId::None) ray = ownBvh().instances[indexOf(instance)].enter(ray, root);
        shearedRay_ = {ray.origin, ray.direction};
        return ray;
    }

    /// Returns whether the search has to go on.
    RAYLOOM_HD bool intersectPair(uint32_t index) {
        shearedRay_.intersect(bvh_.pairs, index, [&](bool second, float t, Vec2 uv) {
            if (!(t >= tMin_ && t <= hit_.t)) return;
            const PairHit candidate{t, uv, 2 * index + (second ? 1 : 0), Transforms ? instance_ : ObjectId::None};
            if (kClosest && t == hit_.t && !hasLowerIds(candidate)) return;
            if constexpr (Job::kFilters) {
                if (!job_.accepts(rayIndex_, candidate.resolve(bvh_.pairs))) return;
            }
            hit_ = candidate;
        });
        return kClosest || hit_.half == kNone;
    }

    /// Those of the ray's world.
    RAYLOOM_HD decltype(auto) ownBvh() const {
        if constexpr (requires { job_.bvhOf(rayIndex_, bvh_); }) {
            return job_.bvhOf(rayIndex_, bvh_);
        } else {
            return (bvh_);
        }
    }

    RAYLOOM_HD const float& tMax() const { return hit_.t; }
    RAYLOOM_HD uint32_t rayIndex() const { return rayIndex_; }

    RAYLOOM_HD void finish() {
        if (rayIndex_ != kNone) job_.finish(rayIndex_, hit_.resolve(bvh_.pairs));
        rayIndex_ = kNone;
    }

private:
    /// Settles equal distances, so that a hit does not depend on the tree's shape.
    RAYLOOM_HD bool hasLowerIds(const PairHit& candidate) const {
        const Hit next = candidate.resolve(bvh_.pairs);
        const Hit best = hit_.resolve(bvh_.pairs);
        return next.object != best.object ? next.object < best.object : next.triangle < best.triangle;
    }

    const SceneBvhView& bvh_;
    const Job& job_;
    ShearedRay shearedRay_{};
    float tMin_ = 0;
    PairHit hit_{};
    ObjectId instance_ = ObjectId::None;
    uint32_t rayIndex_ = kNone;
};

/// Traces one of a job's rays through trees of any depth, slowly.
template <class Job> RAYLOOM_HD void traceWithoutStack(const SceneBvhView& bvh, const Job& job, uint32_t rayIndex) {
    HitSearch<Job, true> search(bvh, job);
    const auto traverseTree = [&](uint32_t root, const Ray& ray, const auto& visit) {
        for (StacklessTraversal traversal(bvh.nodes, bvh.links, root, ray);;) {
            const uint32_t ref = traversal.next(search.tMax());
            if (ref == kEmptyRef) return true;
            if (!visit(ref)) return false;
        }
    };
    const auto visitPair = [&](uint32_t ref) { return search.intersectPair(leafIndex(ref)); };
    const Ray inWorld = search.start(rayIndex);
    traverseTree(search.ownBvh().root, inWorld, [&](uint32_t ref) {
        const Ray ray = search.moveTo((ref & kInstanceBit) != 0 ? ObjectId{leafIndex(ref)} : ObjectId::None, ref);
        return isLeaf(ref) ? visitPair(ref) : traverseTree(ref, ray, visitPair);
    });
    search.finish();
}

}  // namespace rayloom::bvh
