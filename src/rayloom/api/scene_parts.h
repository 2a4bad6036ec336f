#pragma once

#include <map>
#include <set>

#include "rayloom/api/scene.h"
#include "rayloom/scene/scene_store.h"

namespace rayloom {

/// The store, and which of its parts the caller has added. The rest are a stage's, which alone may remove them.
struct Scene::Parts {
    explicit Parts(std::shared_ptr<SceneStore> shared) : store(std::move(shared)) {}

    std::shared_ptr<SceneStore> store;
    /// Brings in a stage's edits before a commit, and returns whether it had any.
    std::function<bool()> update;
    bool edited = true;

    std::set<MeshId> meshes;
    std::multiset<MaterialId> materials;
    std::map<LightId, Light> lights;
    std::optional<EnvironmentId> environment;

    Device& device() const { return store->device(); }
    SceneStore& edit() {
        edited = true;
        return *store;
    }
    /// Throws if there are edits.
    const SceneStore& committed() const;

    // The caller's objects share a binding for each material.
    BindingId holdBinding(MaterialId material, size_t holds = 1);
    void releaseBinding(BindingId binding, size_t holds = 1);

    void requireOwn(MeshId mesh) const;
    void requireOwn(MaterialId material) const;
    const Object& own(ObjectId object);
    Light& own(LightId light);

private:
    struct Holds {
        MaterialId material;
        size_t count;
    };
    std::map<MaterialId, BindingId> bindingOf_;
    std::map<BindingId, Holds> holds_;
};

}  // namespace rayloom
