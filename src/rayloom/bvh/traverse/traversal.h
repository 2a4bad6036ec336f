// One ray's way through both levels, as steps that each device schedules in its own way.
#pragma once

#include "rayloom/bvh/traverse/hit_search.h"
#include "rayloom/bvh/traverse/stack.h"

namespace rayloom::bvh {

/// hit_search.h says what a job is. `Transforms` may be false for a TLAS that has no `Transformed` instance.
template <class Job, bool Transforms, class RayStack = Stack<Job::kMode>> class Traversal {
public:
    RAYLOOM_HD Traversal(const SceneBvhView& bvh, const Job& job, const RayStack& stack)
        : bvh_(bvh), job_(job), stack_(stack), search_(bvh, job) {}

    RAYLOOM_HD void start(uint32_t rayIndex) {
        const Ray ray = search_.start(rayIndex);
        boxRay_ = {ray.origin, ray.direction};
        stack_.reset();
        ref_ = ray.canHit() ? search_.ownBvh().root : kDone;
    }

    RAYLOOM_HD bool atNode() const { return !isLeaf(ref_); }
    RAYLOOM_HD bool isDone() const { return ref_ == kDone; }
    /// What the next step is about.
    RAYLOOM_HD uint32_t ref() const { return ref_; }

    /// Goes on to the nearest child that the ray enters, and leaves the others for later.
    RAYLOOM_HD void stepNode() {
        const Node& node = loadRecord(bvh_.nodes + ref_);
        descend(node, enter(node));
    }

    /// The two halves of `stepNode`.
    RAYLOOM_HD ChildDistances enter(const Node& node) const { return boxRay_.enter(node); }
    RAYLOOM_HD void descend(const Node& node, const ChildDistances& distances) {
        ref_ = stack_.descend(distances, node.children, limit());
    }

    /// For any state but `atNode` and `isDone`.
    RAYLOOM_HD void stepLeaf() {
        if ((ref_ & kInstanceBit) == 0) {
            if (!search_.intersectPair(leafIndex(ref_))) {
                ref_ = kDone;
                return;
            }
        } else if (Transforms && ref_ != kEmptyRef) {
            return crossLevels();
        }
        ref_ = stack_.pop(limit());
    }

    /// A ray that has overflowed is done, but has no result: `traceWithoutStack` must take it from the start.
    RAYLOOM_HD bool hasOverflowed() const { return isDone() && stack_.hasOverflowed(); }
    RAYLOOM_HD uint32_t rayIndex() const { return search_.rayIndex(); }

    /// Hands a done ray's result to the job, if it has one and has not done so yet.
    RAYLOOM_HD void finish() {
        if (!hasOverflowed()) search_.finish();
    }

    RAYLOOM_HD void finishEvenIfOverflowed() {
        hasOverflowed() ? traceWithoutStack(bvh_, job_, rayIndex()) : search_.finish();
    }

    /// All steps for one ray.
    RAYLOOM_HD void run(uint32_t rayIndex) {
        start(rayIndex);
        for (;;) {
            stepNodes();
            if (isDone()) break;
            if (!atNode()) stepLeaf();
        }
        finishEvenIfOverflowed();
    }

private:
    /// Among instances, a warp's rays come to leaves so often that it does not wait for its last few.
    RAYLOOM_HD void stepNodes() {
#ifdef __CUDA_ARCH__
        const int few = Transforms ? __popc(__activemask()) * 3 / 8 : 0;
        while (atNode()) {
            stepNode();
            // Those that are left go on at the next call.
            if (Transforms && __popc(__ballot_sync(__activemask(), atNode())) <= few) break;
        }
#else
        while (atNode()) stepNode();
#endif
    }

    RAYLOOM_HD Distance limit() const { return distanceLimit(search_.tMax()); }

    /// Enters or leaves an instance. From one instance straight to the next, the world's ray is not set up in between.
    RAYLOOM_HD void crossLevels() {
        if (ref_ == kLeaveInstance) ref_ = stack_.pop(limit());
        if (ref_ == kDone) return;
        const bool entering = ref_ - (kLeafBit | kInstanceBit) < kMaxIndex;
        if (entering) stack_.push(kLeaveInstance);
        const Ray ray = search_.moveTo(entering ? ObjectId{leafIndex(ref_)} : ObjectId::None, ref_);
        boxRay_ = {ray.origin, ray.direction};
    }

    const SceneBvhView& bvh_;
    const Job& job_;
    RayStack stack_;
    HitSearch<Job, Transforms> search_;
    BoxRay boxRay_{};
    uint32_t ref_ = kDone;
};

/// All steps for one of a job's rays, with a stack of its own.
template <bool Transforms, class Job>
RAYLOOM_HD void traceAlone(const SceneBvhView& bvh, const Job& job, uint32_t rayIndex) {
    typename Stack<Job::kMode>::Storage storage;
    Traversal<Job, Transforms>(bvh, job, Stack<Job::kMode>(storage)).run(rayIndex);
}

struct EveryHit {
    RAYLOOM_HD bool operator()(const Hit& /*hit*/) const { return true; }
};

template <HitMode Mode, class Accepts> struct SingleRayJob {
    static constexpr HitMode kMode = Mode;
    static constexpr bool kFilters = !std::is_same_v<Accepts, EveryHit>;

    const Ray& only;
    const Accepts& filter;
    Hit& result;

    RAYLOOM_HD Ray ray(uint32_t /*i*/) const { return only; }
    RAYLOOM_HD bool accepts(uint32_t /*i*/, const Hit& hit) const { return filter(hit); }
    RAYLOOM_HD void finish(uint32_t /*i*/, const Hit& hit) const { result = hit; }
};

/// Traces one ray from inside a kernel. `accepts(hit)` can let it pass through a triangle.
template <HitMode Mode, bool Transforms = true, class Accepts>
RAYLOOM_HD Hit traceRay(const SceneBvhView& bvh, const Ray& ray, const Accepts& accepts) {
    Hit hit;
    traceAlone<Transforms>(bvh, SingleRayJob<Mode, Accepts>{ray, accepts, hit}, 0);
    return hit;
}

}  // namespace rayloom::bvh
