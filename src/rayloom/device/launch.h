// Named kernel launches. A kernel is a struct of arguments with a call operator. For the GPU, its
// folder's kernels.cu instantiates it.
#pragma once

#include "rayloom/device/cpu_launch.h"
#include "rayloom/device/cuda_launch.h"
#include "rayloom/device/device.h"
#include "rayloom/device/lanes.h"

namespace rayloom {

/// Runs `onCuda` or `onCpu`. The first takes an `auto` argument, so that a build without CUDA never compiles it.
template <class OnCuda, class OnCpu>
void dispatch(Device& device, const char* name, const OnCuda& onCuda, const OnCpu& onCpu) {
    device.named(name, [&] {
        if constexpr (RAYLOOM_CUDA) {
            if (device.isCuda()) return onCuda(device);
        }
        onCpu();
    });
}

/// Calls `kernel(i)` for each i below `count`.
template <class Kernel> void launch(Device& device, const char* name, size_t count, const Kernel& kernel) {
    if (count == 0) return;
    const auto items = static_cast<uint32_t>(count);
    dispatch(
        device, name, [&](auto& gpu) { cuda::launchThreads(gpu, items, kernel); },
        [&] { cpu::launchThreads(items, kernel); });
}

/// Calls `kernel(first)` once for each group of `kLanes` items, on all of a group's lanes together.
template <class Kernel> void launchGroups(Device& device, const char* name, size_t count, const Kernel& kernel) {
    if (count == 0) return;
    const auto groups = static_cast<uint32_t>(divideUp<size_t>(count, kLanes));
    const auto loop = [&](uint32_t begin, uint32_t end) {
        const Kernel local = kernel;
        for (uint32_t group = begin; group < end; ++group) local(group * kLanes);
    };
    dispatch(
        device, name, [&](auto& gpu) { cuda::launchGroups(gpu, groups, kernel); },
        [&] { cpu::forRanges(groups, 8, loop); });
}

}  // namespace rayloom
