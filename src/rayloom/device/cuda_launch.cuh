#pragma once

#include <cuda_runtime.h>

#include <optional>

#include "rayloom/device/cuda_launch.h"
#include "rayloom/device/lanes.h"

namespace rayloom::cuda {

inline constexpr uint32_t kBlockSize = 128;
/// Smaller, since a block's registers stay taken until its slowest group is done.
inline constexpr uint32_t kGroupBlockSize = 64;

/// Throws an `Error` that starts with `action`, unless `status` is success.
void check(cudaError_t status, const char* action);

/// Makes a GPU current on this thread for as long as this object lives.
class CurrentGpu {
public:
    explicit CurrentGpu(int gpu) noexcept;
    CurrentGpu(const CurrentGpu&) = delete;
    CurrentGpu& operator=(const CurrentGpu&) = delete;
    ~CurrentGpu();

private:
    /// The `CUcontext` to put back, which may be null.
    std::optional<void*> hostsContext_;
};

/// The device's stream, with its GPU current.
struct Queue {
    explicit Queue(Device& device);

    CurrentGpu current;
    cudaStream_t stream;
    uint32_t multiprocessors;
};

/// A kernel can have a `kBlockShape` of its own.
template <class Kernel> constexpr BlockShape shapeOf(uint32_t usualThreads) {
    if constexpr (requires { Kernel::kBlockShape; }) return Kernel::kBlockShape;
    return {usualThreads, 0};
}

template <class Kernel>
__global__ void __launch_bounds__(shapeOf<Kernel>(kBlockSize).threads, shapeOf<Kernel>(kBlockSize).resident)
    threadKernel(uint32_t count, const __grid_constant__ Kernel kernel) {
    const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) kernel(i);
}

template <class Kernel>
__global__ void __launch_bounds__(shapeOf<Kernel>(kGroupBlockSize).threads, shapeOf<Kernel>(kGroupBlockSize).resident)
    groupKernel(uint32_t groups, const __grid_constant__ Kernel kernel) {
    const uint32_t group = (blockIdx.x * blockDim.x + threadIdx.x) / kLanes;
    if (group < groups) kernel(group * kLanes);
}

template <class Kernel> void launchThreads(Device& device, uint32_t count, const Kernel& kernel) {
    constexpr uint32_t kThreads = shapeOf<Kernel>(kBlockSize).threads;
    const Queue queue(device);
    threadKernel<<<divideUp(count, kThreads), kThreads, 0, queue.stream>>>(count, kernel);
    check(cudaGetLastError(), "launching a kernel");
}

template <class Kernel> void launchGroups(Device& device, uint32_t groups, const Kernel& kernel) {
    constexpr uint32_t kThreads = shapeOf<Kernel>(kGroupBlockSize).threads;
    const Queue queue(device);
    groupKernel<<<divideUp(groups, kThreads / kLanes), kThreads, 0, queue.stream>>>(groups, kernel);
    check(cudaGetLastError(), "launching a kernel");
}

}  // namespace rayloom::cuda

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define CUDA_KERNEL(...) template void cuda::launchThreads(Device&, uint32_t, const __VA_ARGS__&)
#define CUDA_GROUP_KERNEL(...) template void cuda::launchGroups(Device&, uint32_t, const __VA_ARGS__&)
// NOLINTEND(bugprone-macro-parentheses)
