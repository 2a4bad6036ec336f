#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/film/film_kernels.h"

namespace rayloom {

CUDA_KERNEL(AccumulateWave);
CUDA_KERNEL(ResolveColor);
CUDA_KERNEL(ResolveFeature);

}  // namespace rayloom
