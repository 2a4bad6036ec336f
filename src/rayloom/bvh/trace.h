// Traces a job's rays on a device. traversal.h says what a job is.
#pragma once

#include "rayloom/bvh/traversal.h"
#include "rayloom/device/launch.h"

namespace rayloom {

/// How alike neighbouring rays are. It picks the faster schedule, and changes no result.
enum class RayOrder : uint8_t { Coherent, Scattered };

namespace cuda {
template <class Job> void trace(Device& device, const bvh::TreesView& trees, uint32_t mostRays, RayOrder order, const Job& job);
}

namespace bvh {

/// `mostRays` is at least `job.count()`, which the host may not know.
template <class Job> void trace(Device& device, const char* name, const TreesView& trees, uint32_t mostRays, RayOrder order, const Job& job) {
    if (mostRays == 0) return;
    const auto onCpu = [&]<bool Transforms>() {
        cpu::forRanges(job.count(), 64, [&](uint32_t begin, uint32_t end) {
            typename Traversal<Job, Transforms>::Stack stack;
            const TreesView localTrees = trees;
            Traversal<Job, Transforms> traversal(localTrees, job, stack);
            for (uint32_t i = begin; i < end; ++i) traversal.run(i);
        });
    };
    dispatch(
        device, name, [&](auto& gpu) { cuda::trace(gpu, trees, mostRays, order, job); },
        [&] { trees.hasTransforms ? onCpu.template operator()<true>() : onCpu.template operator()<false>(); });
}

}  // namespace bvh
}  // namespace rayloom
