// How the GPU schedules traversal steps.
#pragma once

#include "rayloom/bvh/traverse/trace.h"
#include "rayloom/device/buffer.h"
#include "rayloom/device/cuda_launch.cuh"

namespace rayloom::cuda {

/// For each multiprocessor. It sets how many registers a thread may have, and a filter needs more.
template <class Job> inline constexpr uint32_t kResidentBlocks = Job::kFilters ? 7 : 9;
template <class Job> inline constexpr uint32_t kResidentBlocksAlone = Job::kFilters ? 7 : 8;

/// Only one in every 2^`spread` threads has a ray.
template <class Job, bool Transforms>
__global__ void __launch_bounds__(kBlockSize, kResidentBlocksAlone<Job>)
    traceEach(const __grid_constant__ bvh::SceneBvhView bvh, const __grid_constant__ Job job, uint32_t spread) {
    const uint32_t thread = blockIdx.x * kBlockSize + threadIdx.x;
    const uint32_t i = thread >> spread;
    if (i >= job.count() || i << spread != thread) return;
    bvh::traceAlone<Transforms>(bvh, job, i);
}

#ifdef __CUDA_ARCH__

/// The rays that a warp has claimed and not yet started.
struct Claim {
    uint32_t next = 0;
    uint32_t end = 0;
};

/// Persistent warps (Aila and Laine 2009). A warp takes node steps while most of its rays are at
/// nodes, then one leaf step, and gives new rays to its idle lanes once there are enough of them.
/// Returns when no ray is left or, early, with a ray that has overflowed its lane's stack.
template <class Job, bool Transforms>
__device__ __forceinline__ uint32_t refillLanes(const bvh::SceneBvhView& bvh, const Job& job, uint32_t* claimed,
                                                Claim& claim) {
    constexpr uint32_t kClaimSize = 64;
    constexpr int kLeastBusy = 20;
    using Stack = bvh::Stack<Job::kMode, false>;
    typename Stack::Storage storage;
    bvh::Traversal<Job, Transforms, Stack> traversal(bvh, job, Stack(storage));
    const auto countLanes = [](bool condition) { return __popc(__ballot_sync(kAllLanes, condition)); };
    for (;;) {
        if (traversal.isDone()) traversal.finish();
        if (claim.next == claim.end) {
            claim.next = min(job.count(), lanes::add(*claimed, kClaimSize));
            claim.end = min(job.count(), claim.next + kClaimSize);
        }
        const bool draining = claim.next == claim.end || __any_sync(kAllLanes, traversal.hasOverflowed());
        const uint32_t idle = __ballot_sync(kAllLanes, traversal.isDone());
        if (draining && idle == kAllLanes) return traversal.hasOverflowed() ? traversal.rayIndex() : kNone;
        if (!draining) {
            if (const uint32_t i = claim.next + __popc(idle & lanesBelow(lanes::ownLane()));
                traversal.isDone() && i < claim.end)
                traversal.start(i);
            claim.next = min(claim.end, claim.next + __popc(idle));
        }

        int busy = countLanes(!traversal.isDone());
        do {
            const int leastAtNodes = busy * 9 / 16;
            do {
                if (traversal.atNode()) traversal.stepNode();
            } while (countLanes(traversal.atNode()) > leastAtNodes);
            if (!traversal.atNode() && !traversal.isDone()) traversal.stepLeaf();
            busy = countLanes(!traversal.isDone());
        } while (busy >= (draining ? 1 : kLeastBusy));
    }
}

#endif

template <class Job, bool Transforms>
__global__ void __launch_bounds__(kBlockSize, kResidentBlocks<Job>)
    traceRefilling(const __grid_constant__ bvh::SceneBvhView bvh, const __grid_constant__ Job job, uint32_t* claimed) {
#ifdef __CUDA_ARCH__
    // The slow way stays out of the fast loop, where it would take registers from every ray.
    for (Claim claim;;) {
        const uint32_t overflowed = refillLanes<Job, Transforms>(bvh, job, claimed, claim);
        if (__all_sync(kAllLanes, overflowed == kNone)) return;
        if (overflowed != kNone) bvh::traceWithoutStack(bvh, job, overflowed);
    }
#endif
}

template <class Job, bool Transforms>
void traceWith(Device& device, const bvh::SceneBvhView& bvh, uint32_t mostRays, RayOrder order, const Job& job) {
    const Queue queue(device);
    const uint32_t blocks = divideUp(mostRays, kBlockSize);
    const uint32_t resident = queue.multiprocessors * kResidentBlocks<Job>;
    // With a thread for every ray at once, there is nothing to refill.
    if (order == RayOrder::Coherent || blocks <= resident) {
        // A warp is as slow as all the turns that its rays take. Few rays are spread over the warps that would be idle.
        constexpr uint32_t kSpreadBlocks = 4;
        const uint32_t spread = highestBit(clamp(queue.multiprocessors * kSpreadBlocks / blocks, 1U, kLanes));
        traceEach<Job, Transforms><<<blocks << spread, kBlockSize, 0, queue.stream>>>(bvh, job, spread);
    } else {
        const auto claimed = Buffer<uint32_t>::filled(device, 1, 0);
        traceRefilling<Job, Transforms><<<resident, kBlockSize, 0, queue.stream>>>(bvh, job, claimed.data());
    }
    check(cudaGetLastError(), "tracing rays");
}

template <class Job>
void trace(Device& device, const bvh::SceneBvhView& bvh, uint32_t mostRays, RayOrder order, const Job& job) {
    (bvh.hasTransforms ? traceWith<Job, true> : traceWith<Job, false>)(device, bvh, mostRays, order, job);
}

}  // namespace rayloom::cuda

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type.
#define CUDA_TRACE_JOB(...) \
    template void cuda::trace(Device&, const bvh::SceneBvhView&, uint32_t, RayOrder, const __VA_ARGS__&)
