#include "rayloom/api/array_reader.h"
#include "rayloom/api/describe_hits.h"
#include "rayloom/device/cuda_launch.cuh"

namespace rayloom {

CUDA_KERNEL(ConvertArray<float>);
CUDA_KERNEL(ConvertArray<double>);
CUDA_KERNEL(ConvertArray<uint32_t>);
CUDA_KERNEL(FindOutOfRange);
CUDA_KERNEL(ReadTransforms);
CUDA_KERNEL(DescribeHits);

}  // namespace rayloom
