#include "rayloom/device/cuda_launch.cuh"
#include "rayloom/scene/geometry/move_objects.h"
#include "rayloom/scene/light/bound_lights.h"
#include "rayloom/scene/light/gather_emitters.h"
#include "rayloom/scene/light/weigh_cells.h"
#include "rayloom/scene/world/world_kernels.h"

namespace rayloom {

CUDA_KERNEL(HalveTexture);
CUDA_KERNEL(WeighCells);
CUDA_GROUP_KERNEL(GatherEmitters<EmissiveTriangle>);
CUDA_GROUP_KERNEL(GatherEmitters<EmissiveSphere>);
CUDA_KERNEL(BoundLights);
CUDA_KERNEL(MoveObjects);
CUDA_KERNEL(ScatterToWorlds<Affine>);
CUDA_KERNEL(ScatterToWorlds<Vec3>);
CUDA_KERNEL(ScatterToWorlds<float>);
CUDA_KERNEL(PlaceInWorlds);
CUDA_KERNEL(ReadStrengths);

}  // namespace rayloom
