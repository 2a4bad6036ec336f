#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/shading/albedo_kernels.h"

namespace rayloom {

CUDA_KERNEL(IntegrateAlbedo);
CUDA_KERNEL(AverageAlbedo);

}  // namespace rayloom
