#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rayloom {

enum class DeviceKind : uint8_t { Cpu, Cuda };

/// In place of the number of a GPU.
inline constexpr int kHost = -1;

struct DeviceInfo {
    DeviceKind kind;
    /// "cpu" or "cuda:N".
    std::string id;
    std::string name;
    size_t memoryBytes;
    /// The N of a GPU.
    int gpu = kHost;
};

/// Every usable device: the GPUs, then the CPU.
std::vector<DeviceInfo> listDevices();

}  // namespace rayloom
