#include "rayloom/bvh/traverse/trace.cuh"
#include "rayloom/render/path/extend_kernels.h"

namespace rayloom {

CUDA_KERNEL(StartPaths);
CUDA_TRACE_JOB(ExtendJob<false>);
CUDA_TRACE_JOB(ExtendJob<true>);

}  // namespace rayloom
