#pragma once

#include <array>

#include "rayloom/math/scalar.h"

namespace rayloom::bvh {

#ifdef __CUDA_ARCH__
/// Loads a whole record with 16-byte reads, through the read-only cache.
template <class T> RAYLOOM_HD T loadRecord(const T* address) {
    std::array<uint4, sizeof(T) / 16> rows;
    RAYLOOM_UNROLL
    for (size_t row = 0; row < rows.size(); ++row) rows[row] = __ldg(reinterpret_cast<const uint4*>(address) + row);
    return std::bit_cast<T>(rows);
}
#else
template <class T> RAYLOOM_HD const T& loadRecord(const T* address) { return *address; }
#endif

}  // namespace rayloom::bvh
