#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/restir/restir_kernels.h"

namespace rayloom {

CUDA_KERNEL(TemporalReuse);
CUDA_KERNEL(SpatialReuse);

}  // namespace rayloom
