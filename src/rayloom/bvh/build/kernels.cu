#include "rayloom/bvh/build/collapse.h"
#include "rayloom/bvh/build/pairing.h"
#include "rayloom/bvh/build/ploc.h"
#include "rayloom/bvh/build/refit.h"
#include "rayloom/bvh/build/world_tlas.h"
#include "rayloom/device/cuda_launch.cuh"

namespace rayloom {

CUDA_KERNEL(bvh::PrimRefsFromBoxes);
CUDA_KERNEL(bvh::MatchNeighbors);
CUDA_KERNEL(bvh::MatchOffers);
CUDA_KERNEL(bvh::WritePairs);

CUDA_GROUP_KERNEL(bvh::BoundCenters);
CUDA_KERNEL(bvh::EncodeKeys);
CUDA_GROUP_KERNEL(bvh::MergeClusters<4>);
CUDA_GROUP_KERNEL(bvh::MergeClusters<8>);
CUDA_KERNEL(bvh::MarkWideNodes);
CUDA_KERNEL(bvh::EmitWideNodes);

CUDA_KERNEL(bvh::BoundInstances);
CUDA_KERNEL(bvh::SampleNodeAreas);
CUDA_GROUP_KERNEL(bvh::ChooseThreshold);
CUDA_KERNEL(bvh::OpenNodes);
CUDA_KERNEL(bvh::FinishTlasPrimRefs);

CUDA_KERNEL(bvh::UpdatePairs);
CUDA_KERNEL(bvh::RefitNodes<bvh::PairBoxes>);
CUDA_KERNEL(bvh::RefitNodes<bvh::TlasLeaves>);

CUDA_KERNEL(bvh::ListWorldPrimRefs);
CUDA_KERNEL(bvh::MarkAsTree);

}  // namespace rayloom
