#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "rayloom/util/error.h"

namespace rayloom {

using Bytes = std::span<const std::byte>;

[[noreturn]] inline void failAsDamaged(std::string_view cause) { throw Error("it is damaged: {}", cause); }

/// Like `pread`: copies as many of `count` bytes as there are, and says how many.
inline size_t copyAt(Bytes bytes, size_t offset, size_t count, void* to) {
    const Bytes rest = bytes.subspan(std::min(offset, bytes.size()));
    count = std::min(count, rest.size());
    std::copy_n(rest.data(), count, static_cast<std::byte*>(to));
    return count;
}

/// Throws where it would read past the end.
class ByteReader {
public:
    explicit ByteReader(Bytes bytes, size_t offset = 0) : rest_(bytes) { take(offset); }

    size_t left() const { return rest_.size(); }

    Bytes take(size_t count) {
        if (count > rest_.size()) failAsDamaged("it ends early");
        const Bytes taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    std::string_view text(size_t count) { return {reinterpret_cast<const char*>(take(count).data()), count}; }
    uint8_t byte() { return static_cast<uint8_t>(take(1)[0]); }

    /// These read up to four bytes.
    uint32_t littleEndian(size_t count) {
        uint32_t value = 0;
        for (size_t i = 0; i < count; ++i) value |= uint32_t{byte()} << 8 * i;
        return value;
    }
    uint32_t bigEndian(size_t count) {
        uint32_t value = 0;
        for (size_t i = 0; i < count; ++i) value = value << 8 | byte();
        return value;
    }

private:
    Bytes rest_;
};

}  // namespace rayloom
