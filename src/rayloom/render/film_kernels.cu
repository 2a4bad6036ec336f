#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/film.h"
#include "rayloom/render/path_kernels.h"

namespace rayloom {

CUDA_KERNEL(IntegrateAlbedo);
CUDA_KERNEL(AverageAlbedo);

CUDA_KERNEL(StartPaths);
CUDA_KERNEL(AccumulateWave);
CUDA_KERNEL(ResolveColor);
CUDA_KERNEL(ResolveFeature);

}  // namespace rayloom
