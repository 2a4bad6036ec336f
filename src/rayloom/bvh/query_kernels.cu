#include "rayloom/bvh/queries.h"
#include "rayloom/bvh/trace.cuh"

namespace rayloom {

CUDA_TRACE_JOB(bvh::QueryJob<HitMode::Closest>);
CUDA_TRACE_JOB(bvh::QueryJob<HitMode::Any>);

}  // namespace rayloom
