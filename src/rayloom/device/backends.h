// What `openDevice` chooses between.
#pragma once

#include "rayloom/device/cpu_fallback.h"
#include "rayloom/device/device.h"

namespace rayloom {

DeviceInfo cpuInfo();
std::shared_ptr<Device> openCpu();

struct CudaSurvey {
    std::vector<DeviceInfo> devices;
    /// Why a GPU, or all, are not among them.
    CpuFallback problem;
};

CudaSurvey surveyCuda();
std::shared_ptr<Device> openCuda(const DeviceInfo& info);

}  // namespace rayloom
