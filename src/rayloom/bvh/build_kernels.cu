#include "rayloom/bvh/box_tree.h"
#include "rayloom/bvh/collapse.h"
#include "rayloom/bvh/pairing.h"
#include "rayloom/bvh/ploc.h"
#include "rayloom/bvh/refit.h"
#include "rayloom/bvh/top_level.h"
#include "rayloom/bvh/world_trees.h"
#include "rayloom/device/cuda_launch.cuh"

namespace rayloom {

CUDA_KERNEL(bvh::ItemsFromBoxes);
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
CUDA_KERNEL(bvh::FinishTopItems);

CUDA_KERNEL(bvh::UpdatePairs);
CUDA_KERNEL(bvh::RefitNodes<bvh::PairBoxes>);
CUDA_KERNEL(bvh::RefitNodes<bvh::TopLeaves>);

CUDA_KERNEL(bvh::ListWorldItems);
CUDA_KERNEL(bvh::MarkAsTree);

}  // namespace rayloom
