#include "rayloom/bvh/traverse/trace.cuh"
#include "rayloom/render/shadow_job.h"

namespace rayloom {

CUDA_TRACE_JOB(ShadowJob<false>);
CUDA_TRACE_JOB(ShadowJob<true>);

}  // namespace rayloom
