#include "rayloom/scene/material/materials.h"

#include <utility>

namespace rayloom {

Materials::Materials(Device& device, Textures& textures, AttributeStore& attributes)
    : textures_(&textures),
      attributes_(&attributes),
      materials_(device),
      bindingRecords_(device),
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

BindingId Materials::addBinding(const MaterialBinding& binding) {
    const BindingId id = bindings_.add({});
    bindingRecords_.edit(indexOf(id)) = {};
    try {
        setBinding(id, binding);
    } catch (...) {
        bindings_.remove(id);
        throw;
    }
    return id;
}

void Materials::setBinding(BindingId id, const MaterialBinding& binding) {
    bindings_.require(id);
    if (binding.materials.empty()) throw Error("a binding needs at least one material");
    for (const Attribute& attribute : binding.attributes) {
        if (attribute.interpolation == Interpolation::Instance || attribute.interpolation == Interpolation::Constant)
            continue;
        throw Error("attribute '{}' varies over a surface, so it belongs to a mesh", attribute.name);
    }
    BindingRecord record{.prim = binding.prim, .firstInstance = binding.firstInstance};
    for (const MaterialId each : binding.materials) {
        ids_.require(each);
        const Material& bound = material(each);
        const Transparency transparency = bound.transparency();
        const bool transmits = transparency == Transparency::ThinWalled || transparency == Transparency::Refractive;
        record.emits |= bound.emits();
        record.cutsOut |= transparency == Transparency::CutOut;
        record.transmits |= transmits;
        record.mayBeThinWalled |= transparency == Transparency::ThinWalled || (transmits && bound.isMapped(Input::Ior));
        record.variesOpacity |= transmits && bound.isMapped(Input::Opacity);
    }
    const AttributeStore::Handle attributes = attributes_->add(binding.attributes);
    record.attributes = attributes.records;
    record.materials = materialIds_.add(binding.materials);

    for (const MaterialId each : binding.materials) ids_.hold(each);
    unbind(id);
    bindings_[id] = {binding.materials, attributes};
    bindingRecords_.edit(indexOf(id)) = record;
    noteChange(record, 1);
}

void Materials::removeBinding(BindingId id) {
    unbind(id);
    bindings_.remove(id);
}

void Materials::unbind(BindingId id) {
    for (const MaterialId each : bindings_[id].materials) release(each);
    attributes_->remove(bindings_[id].attributes);
    materialIds_.release(binding(id).materials);
    noteChange(binding(id), -1);
}

void Materials::noteChange(const BindingRecord& record, int added) {
    cutOutCount_ += record.cutsOut ? added : 0;
    variesOpacityCount_ += record.variesOpacity ? added : 0;
    transmittingCount_ += record.transmits ? added : 0;
    changes_.add({true, record.emits, record.transmits});
}

MaterialId Materials::materialOf(BindingId id, uint32_t subset) const {
    const std::vector<MaterialId>& bound = bindings_[id].materials;
    return bound[subset < bound.size() ? subset : 0];
}

Changes Materials::commit() {
    materials_.upload();
    bindingRecords_.upload();
    materialIds_.flush();
    return std::exchange(changes_, {});
}

}  // namespace rayloom
