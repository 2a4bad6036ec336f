#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/scene/glowing_triangles.h"

namespace rayloom {

CUDA_KERNEL(HalveTexture);
CUDA_KERNEL(WeighCells);
CUDA_GROUP_KERNEL(GatherGlowingTriangles);
CUDA_KERNEL(BoundLights);

}  // namespace rayloom
