#pragma once

#include "rayloom/bvh/build/scene_bvh.h"
#include "rayloom/scene/geometry/object_store.h"

namespace rayloom {

/// Which space each BLAS is built in. A mesh with one user gets its BLAS in world space, so that rays reach it with no
/// transform. Once that object moves, it is an ordinary instance of the same BLAS.
class Baking {
public:
    Baking(Device& device, MeshStore& meshes, ObjectStore& objects, bvh::SceneBvh& sceneBvh)
        : meshes_(&meshes), objects_(&objects), bvh_(&sceneBvh), transforms_(device) {}

    /// For new triangles, which the next `update` may bake.
    void restart(MeshId id);
    /// Its BLAS is to be built anew in its own space.
    void unbake(MeshId id);
    /// Before the origin moves, since world space was rounded around the old one.
    void restartAll();
    /// Bakes the new meshes that allow it, and unbakes those whose rounding a dirty object would show.
    void update();

    /// What a mesh's BLAS has built into it.
    const Affine& transformOf(MeshId id) const { return transforms_[indexOf(id)]; }
    /// The object whose transform that was, if any.
    ObjectId ownerOf(MeshId id) const { return owners_[indexOf(id)]; }
    /// From its mesh's points on the device to the space of the TLAS.
    AffineD placedTransform(const Object& object) const;
    /// In device memory, by mesh.
    const Affine* uploadTransforms();
    size_t bytes() const { return transforms_.bytes(); }

private:
    void bake(MeshId id);

    MeshStore* meshes_;
    ObjectStore* objects_;
    bvh::SceneBvh* bvh_;
    // By mesh.
    Table<Affine> transforms_;
    std::vector<ObjectId> owners_;
    std::vector<MeshId> newMeshes_;
};

}  // namespace rayloom
