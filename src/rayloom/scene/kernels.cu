#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/scene/glowing_triangles.h"
#include "rayloom/scene/move_objects.h"

namespace rayloom {

CUDA_KERNEL(HalveTexture);
CUDA_KERNEL(WeighCells);
CUDA_GROUP_KERNEL(GatherGlowingTriangles);
CUDA_KERNEL(BoundLights);
CUDA_KERNEL(MoveObjects);

}  // namespace rayloom
