#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/path_kernels.h"

namespace rayloom {

CUDA_GROUP_KERNEL(ShadeHits);
CUDA_KERNEL(FinishPaths);

}  // namespace rayloom
