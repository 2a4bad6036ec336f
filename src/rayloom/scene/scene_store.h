#pragma once

#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/scene/light/lights.h"
#include "rayloom/scene/world/worlds.h"

namespace rayloom {

/// The whole scene on the device. A kernel goes from a ray to an object, its mesh, a triangle and its
/// material by indices alone. Valid until the scene's next edit.
struct FlatScene {
    bvh::TreesView trees;
    GeometryView geometry;
    const AttributeRecord* attributes;
    const float* attributeValues;
    const BindingRecord* appearances;
    const MaterialId* materialIds;
    const Material* materials;
    const TextureRecord* textures;
    LightsView lights;
    const LinkGroup* linkRuns;
    /// Whether any ray may pass through some triangles: for cut-outs.
    bool filtersHits;
    /// Whether a shadow ray may: for those, for sheets that let light through, or for shadow links.
    bool filtersShadows;
    /// Whether any opacity varies over a surface, or may.
    bool variesOpacity;
    WorldsView worlds;
    /// By object: `WorldObject::color`. Null outside a world.
    Strided<const Vec3> colors;

    /// But for its lights, which `WorldScene` adds. With no worlds, this scene.
    RAYLOOM_HD FlatScene inWorld(uint32_t world) const {
        return worlds.trees.count == 0 ? *this : inWorld(world, worlds.trees.summaries[world]);
    }

    RAYLOOM_HD FlatScene inWorld(uint32_t world, const bvh::TreeSummary& summary) const {
        FlatScene result = *this;
        result.trees = worlds.trees.in(trees, world, summary);
        result.geometry.objects = {worlds.records + world * worlds.trees.instancesEach, worlds.trees.instancesEach};
        result.colors = {&worlds.objects[world].color, static_cast<int64_t>(worlds.trees.count * sizeof(WorldObject))};
        return result;
    }
};

/// An editable scene on one device. Edit its parts, then `commit`. An edit that throws changes nothing.
class SceneStore {
public:
    explicit SceneStore(std::shared_ptr<Device> device);
    SceneStore(const SceneStore&) = delete;
    SceneStore& operator=(const SceneStore&) = delete;
    ~SceneStore() = default;

    Device& device() const { return *device_; }
    const std::shared_ptr<Device>& sharedDevice() const { return device_; }
    Textures& textures() { return textures_; }
    Materials& materials() { return materials_; }
    Geometry& geometry() { return geometry_; }
    Lights& lights() { return lights_; }
    Worlds& worlds() { return worlds_; }
    Links& links() { return links_; }
    const Textures& textures() const { return textures_; }
    const Materials& materials() const { return materials_; }
    const Geometry& geometry() const { return geometry_; }
    const Lights& lights() const { return lights_; }

    /// Uploads what the edits touched, and builds or refits the trees that need it.
    void commit();
    /// Goes up with each commit that changes anything.
    uint64_t version() const { return version_; }
    FlatScene flat() const;

    /// Bytes of device memory, by part.
    std::map<std::string, size_t> memory() const;

private:
    std::shared_ptr<Device> device_;
    AttributeStore attributes_;
    Textures textures_;
    Materials materials_;
    Geometry geometry_;
    Lights lights_;
    Links links_;
    Worlds worlds_;
    /// Kept until a commit gets through, in case it throws.
    Changes pending_;
    uint64_t version_ = 0;
};

}  // namespace rayloom
