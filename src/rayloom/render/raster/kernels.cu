#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/render/launch_tracing.h"
#include "rayloom/render/raster/raster_kernels.h"
#include "rayloom/render/raster/trace_first_hits.h"

namespace rayloom {

CUDA_TRACING_KERNEL(TraceFirstHits);
CUDA_KERNEL(CullObjects);
CUDA_GROUP_KERNEL(DrawTriangles);
CUDA_GROUP_KERNEL(DrawTiles);
CUDA_KERNEL(ResolveNearest);

}  // namespace rayloom
