#include "rayloom/scene/geometry/attribute_store.h"

namespace rayloom {

AttributeStore::Handle AttributeStore::add(std::span<const Attribute> attributes) {
    size_t total = 0;
    for (const Attribute& attribute : attributes) {
        if (attribute.components < 1 || attribute.components > 4) {
            throw Error("attribute '{}' has {} components, not 1 to 4", attribute.name, int{attribute.components});
        }
        total += attribute.values.size();
    }
    const Range values = values_.allocate(total);
    std::vector<AttributeRecord> records;
    Range own{values.first, 0};
    for (const Attribute& attribute : attributes) {
        own = {own.end(), static_cast<uint32_t>(attribute.values.size())};
        values_.upload(attribute.values, own.first);
        records.push_back({attributeName(attribute.name), own, attribute.interpolation, attribute.components});
    }
    return {records_.add(records), values};
}

void AttributeStore::remove(const Handle& handle) {
    records_.release(handle.records);
    values_.release(handle.values);
}

void AttributeStore::flush() {
    records_.flush();
    values_.flush();
}

}  // namespace rayloom
