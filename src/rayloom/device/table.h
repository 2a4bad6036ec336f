#pragma once

#include <algorithm>
#include <vector>

#include "rayloom/device/buffer.h"
#include "rayloom/device/host_memory.h"
#include "rayloom/math/scalar.h"

namespace rayloom {

/// Records that the host edits and the device reads. Only the pages that changed are uploaded.
template <class T> class Table {
public:
    explicit Table(Device& device) : device_(&device) {}

    const T& operator[](uint32_t index) const { return records_[index]; }
    uint32_t size() const { return static_cast<uint32_t>(records_.size()); }

    void reserve(size_t count) { reserveAtLeast(records_, count); }

    /// Grows the table to include `index`.
    T& edit(uint32_t index) {
        while (index >= records_.size()) {
            records_.emplace_back();
            touch(size() - 1);
        }
        touch(index);
        return records_[index];
    }

    void upload() {
        if (records_.size() > buffer_.size()) {
            buffer_.reallocate(*device_, max(records_.size(), buffer_.size() * 3 / 2), uploaded_);
        }
        for (auto run = std::ranges::find(dirtyPages_, true); run != dirtyPages_.end();) {
            const auto runEnd = std::find(run, dirtyPages_.end(), false);
            const size_t first = (run - dirtyPages_.begin()) * kPageSize;
            buffer_.upload(std::span(records_).subspan(first, min<size_t>((runEnd - run) * kPageSize, size() - first)),
                           first);
            run = std::find(runEnd, dirtyPages_.end(), true);
        }
        dirtyPages_.clear();
        uploaded_ = records_.size();
    }

    /// The device's copy, as of the last upload.
    std::span<const T> span() const { return {buffer_.data(), uploaded_}; }
    const T* data() const { return buffer_.data(); }
    /// For fields that a kernel fills in. An upload of their page overwrites them.
    T* writableData() { return buffer_.data(); }
    size_t bytes() const { return buffer_.bytes(); }

private:
    /// About the size at which a copy's bytes start to cost more than its call.
    static constexpr size_t kPageSize = 32768 / sizeof(T);

    void touch(uint32_t index) {
        const size_t page = index / kPageSize;
        if (page >= dirtyPages_.size()) dirtyPages_.resize(page + 1);
        dirtyPages_[page] = true;
    }

    Device* device_;
    HostVector<T> records_;
    std::vector<bool> dirtyPages_;
    Buffer<T> buffer_;
    size_t uploaded_ = 0;
};

}  // namespace rayloom
