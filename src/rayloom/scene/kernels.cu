#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/scene/geometry/move_objects.h"
#include "rayloom/scene/light/glowing_triangles.h"
#include "rayloom/scene/world/world_scene.h"

namespace rayloom {

CUDA_KERNEL(HalveTexture);
CUDA_KERNEL(WeighCells);
CUDA_GROUP_KERNEL(GatherEmitters<GlowingTriangle>);
CUDA_GROUP_KERNEL(GatherEmitters<EmissiveSphere>);
CUDA_KERNEL(BoundLights);
CUDA_KERNEL(MoveObjects);
CUDA_KERNEL(ScatterToWorlds<Affine>);
CUDA_KERNEL(ScatterToWorlds<Vec3>);
CUDA_KERNEL(ScatterToWorlds<float>);
CUDA_KERNEL(PlaceInWorlds);
CUDA_KERNEL(ReadStrengths);

}  // namespace rayloom
