// Attributes as kernels read them.
#pragma once

#include <string_view>

#include "rayloom/math/range.h"
#include "rayloom/math/vector.h"

namespace rayloom {

/// A hash of the name, so that meshes and materials agree without a shared table.
enum class AttributeName : uint32_t {};

constexpr AttributeName attributeName(std::string_view name) {
    uint32_t fnv = 2166136261U;
    for (const char letter : name) fnv = (fnv ^ static_cast<uint8_t>(letter)) * 16777619U;
    return AttributeName{fnv};
}

inline constexpr AttributeName kNormals = attributeName("normals");

/// What there is one value for.
enum class Interpolation : uint8_t { Constant, Triangle, Point, Corner, Instance };

struct alignas(16) AttributeRecord {
    AttributeName name;
    /// In the buffer of all attribute values.
    Range values;
    Interpolation interpolation;
    uint8_t components;
};
static_assert(sizeof(AttributeRecord) == 16);

}  // namespace rayloom
