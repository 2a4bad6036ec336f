#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "rayloom/device/device_info.h"
#include "rayloom/device/sort_arrays.h"
#include "rayloom/util/error.h"

namespace rayloom {

/// One processor with its memory and a queue of work that runs in order. Use it from one thread at a time.
class Device {
public:
    explicit Device(DeviceInfo info) : info_(std::move(info)) {}
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    const DeviceInfo& info() const { return info_; }
    bool isCuda() const { return info_.kind == DeviceKind::Cuda; }

    /// Uninitialised and aligned to 256 bytes or more. Throws when memory runs out.
    virtual void* allocate(size_t bytes) = 0;
    /// Takes effect after the work already queued.
    void release(void* memory) noexcept { releaseAfter(memory, stream()); }
    /// Takes effect after the work on a stream. Any thread may call it at any time.
    virtual void releaseAfter(void* memory, void* stream) noexcept = 0;

    /// Between any two of host and device memory. Ordinary host memory is done with on return.
    virtual void copy(void* to, const void* from, size_t bytes) = 0;
    virtual void fill(void* memory, uint8_t byte, size_t bytes) = 0;
    virtual void synchronize() = 0;

    /// The `cudaStream_t` that work goes to: at first, one of the device's own. The CPU has none.
    virtual void* stream() const { return nullptr; }
    /// Later work goes to this one, and still follows the work so far.
    virtual void useStream(void* /*stream*/) {}

    /// A stable sort on the low `bits` of the keys. Returns whichever of the two arrays holds the result.
    virtual SortArrays sort(SortArrays input, SortArrays spare, uint32_t count, int bits) = 0;
    /// Replaces each value by the sum of those before it.
    virtual void exclusiveScan(std::span<uint32_t> values) = 0;

    /// Milliseconds on the device's own clock for all that `work` queues. Waits for it.
    double time(const std::function<void()>& work) {
        const Stamp start = stamp();
        work();
        return millisecondsBetween(start, stamp());
    }

    /// Runs `work`, which counts towards `name` in `takeProfile` while profiling is on.
    template <class Work> void named(const char* name, const Work& work) {
        if (!profiling_) return work();
        const Stamp start = stamp();
        work();
        recordSpan({name, start, stamp()});
    }

    void setProfiling(bool on) { profiling_ = on; }
    /// Milliseconds by name since the last call.
    std::map<std::string, double> takeProfile();

protected:
    /// A moment in the queue, used up by `millisecondsBetween`.
    using Stamp = std::shared_ptr<void>;
    virtual Stamp stamp() = 0;
    virtual double millisecondsBetween(const Stamp& start, const Stamp& end) = 0;

private:
    struct NamedSpan {
        const char* name;
        Stamp start, end;
        /// Of the device.
        double share = 1;
    };
    void recordSpan(NamedSpan span);
    void totalSpans();

    DeviceInfo info_;
    bool profiling_ = false;
    std::mutex spansMutex_;
    std::vector<NamedSpan> spans_;
    std::map<std::string, double> profile_;
};

/// Takes "auto" (the first of `listDevices`), "cpu", "cuda" or "cuda:N".
std::shared_ptr<Device> openDevice(std::string_view id);
/// The CPU, for any thread to allocate, copy and convert with.
const std::shared_ptr<Device>& hostDevice();

}  // namespace rayloom
