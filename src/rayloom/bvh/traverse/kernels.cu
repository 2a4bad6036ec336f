#include "rayloom/bvh/traverse/query_jobs.h"
#include "rayloom/bvh/traverse/trace.cuh"

namespace rayloom {

CUDA_TRACE_JOB(bvh::QueryJob<HitMode::Closest, false>);
CUDA_TRACE_JOB(bvh::QueryJob<HitMode::Closest, true>);
CUDA_TRACE_JOB(bvh::QueryJob<HitMode::Any, false>);
CUDA_TRACE_JOB(bvh::QueryJob<HitMode::Any, true>);
CUDA_KERNEL(bvh::CountHits);

}  // namespace rayloom
