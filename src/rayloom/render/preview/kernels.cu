#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/launch_tracing.h"
#include "rayloom/render/preview/preview_shading.h"

namespace rayloom {

CUDA_KERNEL(GatherSky);
CUDA_KERNEL(BlurSky);
CUDA_KERNEL(PlaceKeyLights);
CUDA_KERNEL(TraceProbes);
CUDA_GROUP_KERNEL(SumProbes);
CUDA_TRACING_KERNEL(ShadePreview);

}  // namespace rayloom
