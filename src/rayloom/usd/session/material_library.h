#pragma once

#include <mutex>
#include <set>

#include "rayloom/scene/scene_store.h"
#include "rayloom/usd/session/surface_network.h"

namespace rayloom::usd {

class Shape;
class StagePaths;
class Warnings;

/// Hydra's materials by path. Only those that a drawn prim uses get into the scene, with their textures.
class MaterialLibrary {
public:
    /// What `use` takes for a prim that has no material.
    static const SdfPath& displayMaterial(bool translucent);

    MaterialLibrary();

    /// Where the materials' paths lead, if that is known. Hydra leaves out inherited colour spaces, dangling
    /// connections, and the layer that an unresolved path starts from.
    void setStage(const UsdStageWeakPtr& stage) { stage_ = stage; }
    /// A change marks every material as dirty.
    void setRenderingSpace(const std::string& name);

    /// These two mark the material's users as dirty. `resource` is what Hydra's `GetMaterialResource` returns.
    void define(const SdfPath& path, const VtValue& resource);
    void undefine(const SdfPath& path);

    /// Whether `use` would give more than a fallback.
    bool isUsable(const SdfPath& path) const;
    bool emits(const SdfPath& path) const;
    /// Null if the material is not usable.
    const SurfaceDescription* use(const SdfPath& path, Shape* user);
    void stopUsing(const SdfPath& path, Shape* user);

    /// Brings the scene into line with what is used.
    void commit(SceneStore& scene, const StagePaths& paths, Warnings& warnings);
    /// For when the scene is replaced.
    void forgetScene();

    /// For a usable material that is in use, after a commit.
    MaterialId idOf(const SdfPath& path) const { return entries_.at(path).id; }
    std::multimap<uint32_t, SdfPath> pathsById() const;

private:
    struct Entry {
        bool defined = false;
        std::optional<SurfaceDescription> surface;
        std::set<Shape*> users;
        MaterialId id = MaterialId::None;
        /// Whether `id`, and any warning, are for the present `surface`.
        bool current = false;
    };

    void replace(const SdfPath& path, bool defined, std::optional<SurfaceDescription> surface);

    UsdStageWeakPtr stage_;
    std::string renderingSpace_;
    std::mutex mutex_;
    std::map<SdfPath, Entry> entries_;
    std::set<SdfPath> touched_;
};

}  // namespace rayloom::usd
