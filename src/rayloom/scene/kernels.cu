#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/scene/lights.h"

namespace rayloom {

CUDA_KERNEL(HalveTexture);
CUDA_KERNEL(WeighCells);

}  // namespace rayloom
