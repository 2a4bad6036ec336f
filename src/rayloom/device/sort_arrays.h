#pragma once

#include <cstdint>

namespace rayloom {

/// Keys and their values, in device memory.
struct SortArrays {
    uint64_t* keys;
    uint32_t* values;
};

}  // namespace rayloom
