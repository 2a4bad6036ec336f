#pragma once

#include <mutex>
#include <set>

#include "rayloom/scene/scene_store.h"
#include "rayloom/usd/delegate/surface_network.h"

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

    /// These two mark the material's users as dirty. `surface` is unset for one that cannot be read.
    void define(const SdfPath& path, std::optional<SurfaceDescription> surface);
    void undefine(const SdfPath& path);

    /// Whether `use` would give more than a fallback.
    bool isUsable(const SdfPath& path) const;
    /// Returns the primvars that the material reads, which are none if it is not usable.
    const TfTokenVector& use(const SdfPath& path, Shape* user);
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

    std::mutex mutex_;
    std::map<SdfPath, Entry> entries_;
    std::set<SdfPath> touched_;
};

}  // namespace rayloom::usd
