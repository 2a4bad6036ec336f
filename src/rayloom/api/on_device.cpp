#include "rayloom/api/on_device.h"

#include "rayloom/api/results.h"

namespace rayloom {

OnDevice::OnDevice(std::shared_ptr<Device> device) : device_(std::move(device)) { setStream(nullptr); }

const DeviceInfo& OnDevice::device() const { return device_->info(); }
void OnDevice::setStream(void* stream) { device_->useStream(stream); }
void OnDevice::synchronize() { device_->synchronize(); }

Array OnDevice::toHost(const Array& result) const {
    Array copy = result;
    moveToHost(*device_, std::array{&copy});
    return copy;
}

}  // namespace rayloom
