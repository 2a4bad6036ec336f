#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/first_hits.h"
#include "rayloom/render/raster_kernels.h"

namespace rayloom {

CUDA_TRACING_KERNEL(TraceFirstHits);
CUDA_KERNEL(CullObjects);
CUDA_GROUP_KERNEL(DrawTriangles);
CUDA_GROUP_KERNEL(DrawTiles);
CUDA_KERNEL(ResolveNearest);

}  // namespace rayloom
