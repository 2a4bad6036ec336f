#pragma once

#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "rayloom/device/device.h"

namespace rayloom {

/// Copies device memory to the host, after all queued work.
template <class T> std::vector<std::remove_const_t<T>> download(Device& device, const T* data, size_t count) {
    std::vector<std::remove_const_t<T>> values(count);
    device.copy(values.data(), data, count * sizeof(T));
    return values;
}

/// An array in device memory. The device must outlive it.
template <class T> class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    Buffer() = default;

    /// Uninitialised.
    Buffer(Device& device, size_t count)
        : data_(count > 0 ? static_cast<T*>(device.allocate(count * sizeof(T))) : nullptr, Release{&device}),
          size_(count) {}

    Buffer(Device& device, std::span<const T> values) : Buffer(device, values.size()) { upload(values); }

    /// With every byte set to `byte`.
    static Buffer filled(Device& device, size_t count, uint8_t byte) {
        Buffer buffer(device, count);
        buffer.fill(byte);
        return buffer;
    }

    T* data() const { return data_.get(); }
    size_t size() const { return data_ ? size_ : 0; }
    size_t bytes() const { return size() * sizeof(T); }
    std::span<T> span() const { return {data(), size()}; }

    void upload(std::span<const T> values, size_t first = 0) {
        if (!values.empty()) device().copy(data() + first, values.data(), values.size_bytes());
    }
    std::vector<T> download() const { return data_ ? rayloom::download(device(), data(), size()) : std::vector<T>{}; }
    void fill(uint8_t byte) {
        if (data_) device().fill(data(), byte, bytes());
    }

    /// Moves to an allocation of `count`, taking the first `kept` values along.
    void reallocate(Device& device, size_t count, size_t kept) {
        Buffer moved(device, count);
        device.copy(moved.data(), data(), kept * sizeof(T));
        *this = std::move(moved);
    }

private:
    struct Release {
        Device* device;
        void operator()(T* memory) const { device->release(memory); }
    };

    Device& device() const { return *data_.get_deleter().device; }

    std::unique_ptr<T, Release> data_{nullptr, Release{nullptr}};
    size_t size_ = 0;
};

}  // namespace rayloom
