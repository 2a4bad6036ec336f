// One ray's way through both levels, as steps that each device schedules in its own way.
#pragma once

#include "rayloom/bvh/hit_search.h"

#ifndef X_SORT
#define X_SORT 5
#endif
#ifndef X_CULL
#define X_CULL 1
#endif
#ifdef X_COUNT
inline std::atomic<uint64_t> gNodes, gLeaves, gRays;
#endif

namespace rayloom::bvh {

/// `Transforms` may be false for trees that have no `Transformed` instance.
template <class Job, bool Transforms> class Traversal {
    static constexpr bool kClosest = Job::kMode == HitMode::Closest;
    static constexpr bool kCull = kClosest && X_CULL;
    static constexpr uint32_t kLeaveInstance = kEmptyRef - 1;
    static constexpr uint32_t kDone = kEmptyRef - 2;

    struct alignas(8) NearEntry {
        uint32_t ref;
        Distance distance;
    };
    struct PlainEntry {
        uint32_t ref;
    };
    using Entry = std::conditional_t<kCull, NearEntry, PlainEntry>;

public:
    /// Real scenes use under half of it. A ray that would overflow it starts again without one.
    static constexpr int kStackSize = 64;
    /// Apart from this class, which would otherwise follow it out of the registers.
    using Stack = std::array<Entry, kStackSize>;

    HOST_DEVICE Traversal(const TreesView& trees, const Job& job, Stack& stack) : trees_(trees), job_(job), stack_(stack), search_(trees, job) {}

    HOST_DEVICE void start(uint32_t rayIndex) {
        const Ray ray = search_.start(rayIndex);
        boxRay_ = {ray.origin, ray.direction};
        top_ = 0;
        push(kDone, 0);
        // NaN if the origin is not finite.
        const float size = dot(abs(ray.direction), Vec3::all(1.0F)) + 0 * dot(ray.origin, Vec3::all(1.0F));
        ref_ = max(0.0F, ray.tMin) <= ray.tMax && size > 0 && size < kInfinity ? trees_.root : kDone;
#ifdef X_COUNT
        ++gRays;
#endif
    }

    HOST_DEVICE bool atNode() const { return !isLeaf(ref_); }
    HOST_DEVICE bool isDone() const { return ref_ == kDone; }

    /// Goes on to the nearest child that the ray enters, and leaves the others for later.
    HOST_DEVICE void stepNode() {
#ifdef X_COUNT
        ++gNodes;
#endif
        const Node node = loadRecord(trees_.nodes + ref_);
        ChildDistances distances = boxRay_.enter(node);
        const Distance limit = distanceLimit(search_.tMax());
        std::array<uint32_t, kWidth> refs = node.children;
        const auto order = [&](int a, int b) {
            const bool swap = distances[b] < distances[a];
            swapIf(swap, distances[a], distances[b]);
            swapIf(swap, refs[a], refs[b]);
        };
#ifdef X_NOSORT
        if constexpr (!kClosest) {
            UNROLL
            for (int slot = kWidth - 1; slot >= 0; --slot) if (distances[slot] <= limit) push(refs[slot], 0);
            if (isNearlyFull()) ref_ = kDone; else pop();
            return;
        }
#endif
        order(0, 1);
        order(2, 3);
        order(0, 2);
        if constexpr (kClosest && X_SORT >= 5) order(1, 3);
        if constexpr (kClosest && X_SORT >= 4) order(1, 2);
        UNROLL
        for (int slot = kWidth - 1; slot > 0; --slot) {
            if (distances[slot] <= limit) push(refs[slot], distances[slot]);
        }
        ref_ = refs[0];
        if (distances[0] > limit) pop();
        if (isNearlyFull()) ref_ = kDone;
    }

    /// For any state but `atNode` and `isDone`.
    HOST_DEVICE void stepLeaf() {
#ifdef X_COUNT
        ++gLeaves;
#endif
        if ((ref_ & kInstanceBit) == 0) {
            if (!search_.intersectPair(leafIndex(ref_))) {
                ref_ = kDone;
                return;
            }
        } else if (Transforms && ref_ != kEmptyRef) {
            return crossLevels();
        }
        pop();
    }

    /// A ray that has overflowed is done, but has no result: `traceWithoutStack` must take it from the start.
    HOST_DEVICE bool hasOverflowed() const { return isDone() && isNearlyFull(); }
    HOST_DEVICE uint32_t rayIndex() const { return search_.rayIndex(); }

    /// Hands a done ray's result to the job, if it has one and has not done so yet.
    HOST_DEVICE void finish() {
        if (!hasOverflowed()) search_.finish();
    }

    /// All steps for one ray.
    HOST_DEVICE void run(uint32_t rayIndex) {
        start(rayIndex);
        for (;;) {
            while (atNode()) stepNode();
            if (isDone()) break;
            stepLeaf();
        }
        finish();
        if (hasOverflowed()) traceWithoutStack(trees_, job_, rayIndex);
    }

private:
    HOST_DEVICE bool isNearlyFull() const { return top_ > (kStackSize - kWidth) * sizeof(Entry); }
    HOST_DEVICE Entry& entryAtTop() { return *reinterpret_cast<Entry*>(reinterpret_cast<char*>(stack_.data()) + top_); }

    HOST_DEVICE void push(uint32_t ref, [[maybe_unused]] Distance distance) {
        if constexpr (kCull) {
            entryAtTop() = {ref, distance};
        } else {
            entryAtTop() = {ref};
        }
        top_ += sizeof(Entry);
    }

    /// Skips what lies beyond the closest hit so far.
    HOST_DEVICE void pop() {
        const auto take = [&] { return top_ -= sizeof(Entry), entryAtTop(); };
        Entry entry = take();
        if constexpr (kCull) {
            while (entry.distance > distanceLimit(search_.tMax())) entry = take();
        }
        ref_ = entry.ref;
    }

    /// Enters or leaves an instance. From one instance straight to the next, the world's ray is not set up in between.
    HOST_DEVICE void crossLevels() {
        if (ref_ == kLeaveInstance) pop();
        if (ref_ == kDone) return;
        const bool entering = ref_ - (kLeafBit | kInstanceBit) < kMaxIndex;
        if (entering) push(kLeaveInstance, 0);
        const Ray ray = search_.moveTo(entering ? ObjectId{leafIndex(ref_)} : ObjectId::None, ref_);
        boxRay_ = {ray.origin, ray.direction};
    }

    const TreesView& trees_;
    const Job& job_;
    Stack& stack_;

    HitSearch<Job, Transforms> search_;
    BoxRay boxRay_{};
    uint32_t ref_ = kDone;
    /// In bytes, which saves scaling it for each push and pop.
    uint32_t top_ = 0;
};

template <HitMode Mode, class Accepts> struct SingleRayJob {
    static constexpr HitMode kMode = Mode;
    static constexpr bool kFilters = true;

    const Ray& only;
    const Accepts& filter;
    Hit& result;

    HOST_DEVICE Ray ray(uint32_t /*i*/) const { return only; }
    HOST_DEVICE bool accepts(uint32_t /*i*/, const Hit& hit) const { return filter(hit); }
    HOST_DEVICE void finish(uint32_t /*i*/, const Hit& hit) const { result = hit; }
};

/// Traces one ray from inside a kernel. `accepts(hit)` can let it pass through a triangle.
template <HitMode Mode, class Accepts> HOST_DEVICE Hit traceRay(const TreesView& trees, const Ray& ray, const Accepts& accepts) {
    using Job = SingleRayJob<Mode, Accepts>;
    Hit hit;
    const Job job{ray, accepts, hit};
    typename Traversal<Job, true>::Stack stack;
    Traversal<Job, true>(trees, job, stack).run(0);
    return hit;
}

}  // namespace rayloom::bvh
