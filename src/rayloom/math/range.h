#pragma once

#include "rayloom/math/scalar.h"

namespace rayloom {

/// A run of indices.
struct Range {
    uint32_t first = 0;
    uint32_t count = 0;

    RAYLOOM_HD uint32_t end() const { return first + count; }
    RAYLOOM_HD bool contains(uint32_t index) const { return index - first < count; }
};

}  // namespace rayloom
