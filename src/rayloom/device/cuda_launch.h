// What host code sees of CUDA launches. cuda_launch.cuh defines them.
#pragma once

#include "rayloom/device/device.h"

namespace rayloom::cuda {

template <class Kernel> void launchThreads(Device& device, uint32_t count, const Kernel& kernel);
template <class Kernel> void launchGroups(Device& device, uint32_t groups, const Kernel& kernel);

}  // namespace rayloom::cuda
