// Traces a job's rays on a device. hit_search.h says what a job is.
#pragma once

#include "rayloom/bvh/traverse/trace_cpu.h"
#include "rayloom/device/launch.h"

namespace rayloom {

namespace cuda {
template <class Job>
void trace(Device& device, const bvh::SceneBvhView& bvh, uint32_t mostRays, RayOrder order, const Job& job);
}

namespace bvh {

/// `mostRays` is at least `job.count()`, which the host may not know.
template <class Job>
void trace(Device& device, const char* name, const SceneBvhView& bvh, uint32_t mostRays, RayOrder order,
           const Job& job) {
    if (mostRays == 0) return;
    const auto traceRange = [&](uint32_t begin, uint32_t end) { cpu::InterleavedRays<Job>(bvh, job).run(begin, end); };
    dispatch(
        device, name, [&](auto& gpu) { cuda::trace(gpu, bvh, mostRays, order, job); },
        [&] { cpu::forRanges(job.count(), clamp(job.count() / 16, 256U, 1024U), traceRange); });
}

}  // namespace bvh
}  // namespace rayloom
