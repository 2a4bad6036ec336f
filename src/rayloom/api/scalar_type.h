#pragma once

#include <cstdint>

namespace rayloom {

enum class Scalar : uint8_t {
    Bool,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Float16,
    BFloat16,
    Float32,
    Float64
};

}  // namespace rayloom
