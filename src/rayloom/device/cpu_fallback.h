#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rayloom/device/device_info.h"

namespace rayloom {

/// Why "auto" gives the CPU.
struct CpuFallback {
    /// Starts `message`.
    static constexpr const char* kPrefix = "No GPU is used: ";

    std::string reason;
    /// There is a GPU or a driver, so the user most likely meant it to be used.
    bool isUnexpected = false;

    std::string message() const { return kPrefix + reason; }
};

/// For the device that was opened for the id `requested`. Empty unless "auto" gave the CPU.
std::optional<CpuFallback> cpuFallbackOf(std::string_view requested, const DeviceInfo& opened);

}  // namespace rayloom
