#pragma once

#include "rayloom/scene/attribute_store.h"
#include "rayloom/scene/material.h"
#include "rayloom/scene/textures.h"

namespace rayloom {

enum class AppearanceId : uint32_t { None = kNone };

/// How a prim looks, shared by all of its instances.
struct Appearance {
    /// One for each subset of the mesh; a subset past the end takes the first.
    std::vector<MaterialId> materials;
    /// The id that pictures report for these objects.
    uint32_t prim = 0;
    bool doubleSided = false;
    /// `Rate::Instance` or `Rate::Constant`. A mesh's own attribute of the same name comes first.
    std::vector<Attribute> attributes;
};

struct alignas(16) AppearanceRecord {
    /// In the buffer of material ids.
    Range materials;
    Range attributes;
    uint32_t prim;
    bool doubleSided;
    /// Whether any of its materials does.
    bool cutsOut, emits, transmits;
    /// Whether any of them transmits without refracting, even on a closed mesh.
    bool neverSolid;
};
static_assert(sizeof(AppearanceRecord) == 32);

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

    /// An appearance holds its materials.
    AppearanceId addAppearance(const Appearance& appearance);
    void setAppearance(AppearanceId id, const Appearance& appearance);
    /// No object may still have it.
    void removeAppearance(AppearanceId id);

    Changes commit();

    const Material& material(MaterialId id) const { return materials_[indexOf(id)]; }
    const AppearanceRecord& appearance(AppearanceId id) const {
        return bindings_.require(id), appearances_[indexOf(id)];
    }
    MaterialId materialOf(AppearanceId id, uint32_t subset) const;
    bool anyCutsOut() const { return cutOutCount_ > 0; }
    bool anyNeverSolid() const { return neverSolidCount_ > 0; }
    bool anyTransmits() const { return transmittingCount_ > 0; }

    const Material* materialData() const { return materials_.data(); }
    const AppearanceRecord* appearanceData() const { return appearances_.data(); }
    const MaterialId* materialIdData() const { return materialIds_.data(); }
    uint32_t count() const { return ids_.size(); }
    size_t bytes() const { return materials_.bytes() + appearances_.bytes() + materialIds_.bytes(); }

private:
    struct Binding {
        std::vector<MaterialId> materials;
        AttributeStore::Handle attributes;
    };

    void unbind(AppearanceId id);
    void noteChange(const AppearanceRecord& record, int added);

    Textures* textures_;
    AttributeStore* attributes_;
    SharedIds<MaterialId> ids_{"material"};
    Table<Material> materials_;
    Slots<AppearanceId, Binding> bindings_{"appearance"};
    Table<AppearanceRecord> appearances_;
    Arena<MaterialId> materialIds_;
    int64_t cutOutCount_ = 0;
    int64_t transmittingCount_ = 0;
    int64_t neverSolidCount_ = 0;
    Changes changes_;
};

}  // namespace rayloom
