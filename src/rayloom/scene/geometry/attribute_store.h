#pragma once

#include "rayloom/device/arena.h"
#include "rayloom/scene/geometry/attribute.h"

namespace rayloom {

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
