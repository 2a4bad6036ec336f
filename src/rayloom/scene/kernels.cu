#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/scene/glowing_triangles.h"
#include "rayloom/scene/move_objects.h"
#include "rayloom/scene/world_scene.h"

namespace rayloom {

CUDA_KERNEL(HalveTexture);
CUDA_KERNEL(WeighCells);
CUDA_GROUP_KERNEL(GatherGlowingTriangles);
CUDA_KERNEL(BoundLights);
CUDA_KERNEL(MoveObjects);
CUDA_KERNEL(ScatterToWorlds<Affine>);
CUDA_KERNEL(ScatterToWorlds<Vec3>);
CUDA_KERNEL(ScatterToWorlds<float>);
CUDA_KERNEL(PlaceInWorlds);
CUDA_KERNEL(ReadStrengths);

}  // namespace rayloom
