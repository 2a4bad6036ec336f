#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/restir_kernels.h"

namespace rayloom {

CUDA_KERNEL(ResampleInTime);
CUDA_KERNEL(ReuseNeighbors);

}  // namespace rayloom
