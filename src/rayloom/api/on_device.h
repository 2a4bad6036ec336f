#pragma once

#include <string_view>

#include "rayloom/api/array.h"

namespace rayloom {

class Device;

/// Something whose work is queued on one device. Use it from one thread at a time.
class OnDevice {
public:
    const DeviceInfo& device() const;

    /// Later work goes to this `cudaStream_t`, after the work so far. At first it is the default stream. The stream
    /// must last for as long as it is set, and as any result made on it. It means nothing on the CPU.
    void setStream(void* stream);
    /// Waits for the work so far.
    void synchronize();
    /// Waits for a result, and gives it in host memory.
    Array toHost(const Array& result) const;

protected:
    explicit OnDevice(std::shared_ptr<Device> device);

    std::shared_ptr<Device> device_;
};

}  // namespace rayloom
