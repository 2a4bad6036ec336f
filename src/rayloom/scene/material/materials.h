#pragma once

#include "rayloom/scene/geometry/attribute_store.h"
#include "rayloom/scene/material/binding_record.h"
#include "rayloom/scene/material/material.h"
#include "rayloom/scene/texture/textures.h"

namespace rayloom {

/// How a prim looks, shared by all of its instances.
struct MaterialBinding {
    /// One for each subset of the mesh; a subset past the end takes the first.
    std::vector<MaterialId> materials;
    /// The id that pictures report for these objects.
    uint32_t prim = 0;
    /// What they report as their instance is this plus their own.
    uint32_t firstInstance = 0;
    /// `Interpolation::Instance` or `Interpolation::Constant`. A mesh's own attribute of the same name comes first.
    std::vector<Attribute> attributes;
};

/// What edits have touched since the last commit.
struct Changes {
    bool any = false;
    bool emitters = false;
    /// Materials that light passes through.
    bool transmitters = false;

    void add(const Changes& more) {
        *this = {any || more.any, emitters || more.emitters, transmitters || more.transmitters};
    }
};

/// A scene's materials, each distinct one stored once, and their bindings to objects.
class Materials {
public:
    Materials(Device& device, Textures& textures, AttributeStore& attributes);

    /// Takes a hold on the material that equals this one. A material holds its textures.
    MaterialId add(const Material& material);
    void release(MaterialId id);

    /// A binding holds its materials.
    BindingId addBinding(const MaterialBinding& binding);
    void setBinding(BindingId id, const MaterialBinding& binding);
    /// No object may still have it.
    void removeBinding(BindingId id);
    void requireBinding(BindingId id) const { bindings_.require(id); }

    Changes commit();

    const Material& material(MaterialId id) const { return materials_[indexOf(id)]; }
    const BindingRecord& binding(BindingId id) const {
        bindings_.require(id);
        return bindingRecords_[indexOf(id)];
    }
    MaterialId materialOf(BindingId id, uint32_t subset) const;
    bool anyCutsOut() const { return cutOutCount_ > 0; }
    bool anyVariesOpacity() const { return variesOpacityCount_ > 0; }
    bool anyTransmits() const { return transmittingCount_ > 0; }

    const Material* materialData() const { return materials_.data(); }
    const BindingRecord* bindingData() const { return bindingRecords_.data(); }
    const MaterialId* materialIdData() const { return materialIds_.data(); }
    uint32_t count() const { return ids_.size(); }
    size_t bytes() const { return materials_.bytes() + bindingRecords_.bytes() + materialIds_.bytes(); }

private:
    struct Binding {
        std::vector<MaterialId> materials;
        AttributeStore::Handle attributes;
    };

    void unbind(BindingId id);
    void noteChange(const BindingRecord& record, int added);

    Textures* textures_;
    AttributeStore* attributes_;
    SharedIds<MaterialId> ids_{"material"};
    Table<Material> materials_;
    Slots<BindingId, Binding> bindings_{"material binding"};
    Table<BindingRecord> bindingRecords_;
    Arena<MaterialId> materialIds_;
    int64_t cutOutCount_ = 0;
    int64_t transmittingCount_ = 0;
    int64_t variesOpacityCount_ = 0;
    Changes changes_;
};

}  // namespace rayloom
