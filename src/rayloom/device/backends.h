// What `openDevice` chooses between.
#pragma once

#include "rayloom/device/device.h"

namespace rayloom {

DeviceInfo cpuInfo();
std::shared_ptr<Device> openCpu();

struct CudaSurvey {
    std::vector<DeviceInfo> devices;
    /// Why `devices` is empty.
    std::string problem;
};

CudaSurvey surveyCuda();
std::shared_ptr<Device> openCuda(const DeviceInfo& info);

}  // namespace rayloom
