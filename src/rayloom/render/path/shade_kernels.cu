#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/path/shade_kernels.h"

namespace rayloom {

CUDA_GROUP_KERNEL(ShadeHits);
CUDA_KERNEL(FinishPaths);

}  // namespace rayloom
