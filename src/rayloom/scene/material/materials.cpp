#include "rayloom/scene/material/materials.h"

#include <utility>

namespace rayloom {

Materials::Materials(Device& device, Textures& textures, AttributeStore& attributes)
    : textures_(&textures),
      attributes_(&attributes),
      materials_(device),
      appearances_(device),
      materialIds_(device, "material bindings") {}

MaterialId Materials::add(const Material& material) {
    for (const InputMap& map : material.maps) textures_->require(map.texture);
    return ids_.acquire({reinterpret_cast<const char*>(&material), sizeof material}, [&](MaterialId id) {
        materials_.edit(indexOf(id)) = material;
        for (const InputMap& map : material.maps) textures_->hold(map.texture);
    });
}

void Materials::release(MaterialId id) {
    if (!ids_.release(id)) return;
    for (const InputMap& map : material(id).maps) textures_->release(map.texture);
}

BindingId Materials::addBinding(const MaterialBinding& appearance) {
    const BindingId id = bindings_.add({});
    appearances_.edit(indexOf(id)) = {};
    try {
        setBinding(id, appearance);
    } catch (...) {
        bindings_.remove(id);
        throw;
    }
    return id;
}

void Materials::setBinding(BindingId id, const MaterialBinding& appearance) {
    bindings_.require(id);
    if (appearance.materials.empty()) throw Error("an appearance needs at least one material");
    for (const Attribute& attribute : appearance.attributes) {
        if (attribute.rate == Interpolation::Instance || attribute.rate == Interpolation::Constant) continue;
        throw Error("attribute '{}' varies over a surface, so it belongs to a mesh", attribute.name);
    }
    BindingRecord record{.prim = appearance.prim, .doubleSided = appearance.doubleSided};
    for (const MaterialId each : appearance.materials) {
        ids_.require(each);
        record.cutsOut |= material(each).cutsOut();
        record.emits |= material(each).emits();
        const bool transmits = !material(each).isOpaque() && !material(each).cutsOut();
        record.transmits |= transmits;
        record.neverSolid |= transmits && (material(each).isMapped(Input::Opacity) ||
                                           material(each).isMapped(Input::Ior) || !material(each).inputs.canRefract());
    }
    const AttributeStore::Handle attributes = attributes_->add(appearance.attributes);
    record.attributes = attributes.records;
    record.materials = materialIds_.add(appearance.materials);

    for (const MaterialId each : appearance.materials) ids_.hold(each);
    unbind(id);
    bindings_[id] = {appearance.materials, attributes};
    appearances_.edit(indexOf(id)) = record;
    noteChange(record, 1);
}

void Materials::removeBinding(BindingId id) {
    unbind(id);
    bindings_.remove(id);
}

void Materials::unbind(BindingId id) {
    for (const MaterialId each : bindings_[id].materials) release(each);
    attributes_->remove(bindings_[id].attributes);
    materialIds_.release(appearance(id).materials);
    noteChange(appearance(id), -1);
}

void Materials::noteChange(const BindingRecord& record, int added) {
    cutOutCount_ += record.cutsOut ? added : 0;
    neverSolidCount_ += record.neverSolid ? added : 0;
    transmittingCount_ += record.transmits ? added : 0;
    changes_.add({true, record.emits, record.transmits});
}

MaterialId Materials::materialOf(BindingId id, uint32_t subset) const {
    const std::vector<MaterialId>& bound = bindings_[id].materials;
    return bound[subset < bound.size() ? subset : 0];
}

Changes Materials::commit() {
    materials_.upload();
    appearances_.upload();
    materialIds_.flush();
    return std::exchange(changes_, {});
}

}  // namespace rayloom
