// Buffers that many owners share, each holding a range of indices.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "rayloom/device/buffer.h"
#include "rayloom/math/range.h"

namespace rayloom {

/// Hands out ranges by best fit, and joins those that come back.
class RangeAllocator {
public:
    /// `what` names the items in the error for going past `limit`.
    RangeAllocator(const char* what, uint32_t limit) : what_(what), limit_(limit) {}

    Range allocate(size_t count);
    /// Any part of an allocation may come back on its own.
    void release(Range range);
    /// No index at or past this is in use.
    uint32_t end() const { return end_; }

private:
    void addGap(Range gap);
    void removeGap(Range gap);

    const char* what_;
    uint32_t limit_;
    uint32_t end_ = 0;
    std::map<uint32_t, uint32_t> gapSizeAt_;
    std::set<std::pair<uint32_t, uint32_t>> gapsBySize_;
};

/// Parallel device arrays that grow as ranges are taken. Growing moves them: keep indices, not pointers.
template <class... Ts> class Arena {
    using First = std::tuple_element_t<0, std::tuple<Ts...>>;

public:
    Arena(Device& device, const char* what, uint32_t limit = kNone) : device_(&device), ranges_(what, limit) {}

    Range allocate(size_t count) {
        const uint32_t used = ranges_.end();
        const Range range = ranges_.allocate(count);
        try {
            if (ranges_.end() > capacity_) reallocate(max<size_t>(ranges_.end(), capacity_ + capacity_ / 4), used);
        } catch (...) {
            ranges_.release(range);
            throw;
        }
        return range;
    }

    /// Allocates a range and fills it.
    Range add(std::span<const First> values) {
        const Range range = allocate(values.size());
        upload(values, range.first);
        return range;
    }

    /// Small uploads that follow one another are held back and go as one. `flush` sends the last.
    void upload(std::span<const First> values, uint32_t first) {
        constexpr size_t kMostHeld = size_t{1} << 20;
        if (values.empty()) return;
        if (first != heldFirst_ + held_.size() || (held_.size() + values.size()) * sizeof(First) > kMostHeld) {
            flush();
            heldFirst_ = first;
        }
        if (values.size_bytes() > kMostHeld) return std::get<0>(buffers_).upload(values, first);
        held_.insert(held_.end(), values.begin(), values.end());
    }

    void flush() {
        std::get<0>(buffers_).upload(held_, heldFirst_);
        held_.clear();
    }

    void release(Range range) { ranges_.release(range); }

    /// Gives back unused memory at the end, if there is more of it than growing leaves.
    void trim() {
        if (capacity_ > size_t{end()} + end() / 4) reallocate(end(), end());
    }

    template <class T = First> T* data() const { return std::get<Buffer<T>>(buffers_).data(); }
    uint32_t end() const { return ranges_.end(); }
    size_t bytes() const { return capacity_ * (sizeof(Ts) + ...); }

private:
    void reallocate(size_t capacity, size_t kept) {
        flush();
        capacity_ = min(capacity_, capacity);  // Stays true of every array if one of them fails to move.
        std::apply([&](auto&... buffer) { (buffer.reallocate(*device_, capacity, kept), ...); }, buffers_);
        capacity_ = capacity;
    }

    Device* device_;
    RangeAllocator ranges_;
    std::tuple<Buffer<Ts>...> buffers_;
    size_t capacity_ = 0;
    std::vector<First> held_;
    uint32_t heldFirst_ = 0;
};

}  // namespace rayloom
