#include "rayloom/bvh/trace.cuh"
#include "rayloom/render/path_kernels.h"
#include "rayloom/render/shadows.h"

namespace rayloom {

CUDA_TRACE_JOB(ExtendJob<false>);
CUDA_TRACE_JOB(ExtendJob<true>);
CUDA_TRACE_JOB(ShadowJob<false>);
CUDA_TRACE_JOB(ShadowJob<true>);

}  // namespace rayloom
