// Named values on a mesh or on instances: normals, texture coordinates, colours.
#pragma once

#include <string_view>
#include <vector>

#include "rayloom/device/arena.h"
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
enum class Rate : uint8_t { Constant, Triangle, Point, Corner, Instance };

struct Attribute {
    std::string name;
    Rate rate;
    /// 1 to 4.
    uint8_t components;
    std::vector<float> values;
};

struct alignas(16) AttributeRecord {
    AttributeName name;
    /// In the buffer of all attribute values.
    Range values;
    Rate rate;
    uint8_t components;
};
static_assert(sizeof(AttributeRecord) == 16);

/// Lists of attributes on the device.
class AttributeStore {
public:
    explicit AttributeStore(Device& device) : records_(device, "attributes"), values_(device, "attribute values") {}

    /// What `remove` needs to free a list.
    struct Handle {
        Range records, values;
    };

    Handle add(std::span<const Attribute> attributes);
    void remove(const Handle& handle);
    void flush();

    const AttributeRecord* records() const { return records_.data(); }
    const float* values() const { return values_.data(); }
    size_t bytes() const { return records_.bytes() + values_.bytes(); }

private:
    Arena<AttributeRecord> records_;
    Arena<float> values_;
};

}  // namespace rayloom
