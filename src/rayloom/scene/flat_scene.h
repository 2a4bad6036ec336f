#pragma once

#include "rayloom/math/strided.h"
#include "rayloom/scene/light/emitter_records.h"
#include "rayloom/scene/material/binding_record.h"
#include "rayloom/scene/material/material.h"
#include "rayloom/scene/world/world_records.h"

namespace rayloom {

/// The whole scene on the device. A kernel goes from a ray to an object, its mesh, a triangle and its
/// material by indices alone. Valid until the scene's next edit.
struct FlatScene {
    bvh::SceneBvhView bvh;
    GeometryView geometry;
    const AttributeRecord* attributes;
    const float* attributeValues;
    const BindingRecord* bindings;
    const MaterialId* materialIds;
    const Material* materials;
    const TextureRecord* textures;
    LightsView lights;
    const LinkGroup* linkRuns;
    /// Whether any ray may pass through some triangles: for cut-outs.
    bool filtersHits;
    /// Whether a shadow ray may: for those, for thin-walled surfaces that let light through, or for shadow links.
    bool filtersShadows;
    /// Whether any opacity varies over a surface, or may.
    bool variesOpacity;
    WorldsView worlds;
    /// By object: `WorldObject::color`. Null outside a world.
    Strided<const Vec3> colors;

    /// But for its lights, which `WorldScene` adds. With no worlds, this scene.
    RAYLOOM_HD FlatScene inWorld(uint32_t world) const {
        return worlds.tlases.count == 0 ? *this : inWorld(world, worlds.tlases.summaries[world]);
    }

    RAYLOOM_HD FlatScene inWorld(uint32_t world, const bvh::TreeSummary& summary) const {
        FlatScene result = *this;
        result.bvh = worlds.tlases.in(bvh, world, summary);
        result.geometry.objects = {worlds.records + world * worlds.tlases.instancesEach, worlds.tlases.instancesEach};
        result.colors = {&worlds.objects[world].color, static_cast<int64_t>(worlds.tlases.count * sizeof(WorldObject))};
        return result;
    }
};

}  // namespace rayloom
