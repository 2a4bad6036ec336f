#include "rayloom/scene/geometry/baking.h"

#include "rayloom/scene/geometry/precision.h"

namespace rayloom {

void Baking::restart(MeshId id) {
    if (indexOf(id) >= owners_.size()) owners_.resize(indexOf(id) + 1, ObjectId::None);
    unbake(id);
    newMeshes_.push_back(id);
}

void Baking::unbake(MeshId id) {
    owners_[indexOf(id)] = ObjectId::None;
    transforms_.edit(indexOf(id)) = Affine::identity();
    bvh_->buildBlas(indexOf(id));
    objects_->markUsersDirty(id);
}

void Baking::restartAll() {
    meshes_->forEachId([&](MeshId id) {
        const ObjectId owner = ownerOf(id);
        if (owner == ObjectId::None) return;
        if (objects_->contains(owner) && !objects_->isDirty(owner)) newMeshes_.push_back(id);
        unbake(id);
    });
}

void Baking::update() {
    for (const MeshId id : std::exchange(newMeshes_, {})) {
        if (meshes_->contains(id)) bake(id);
    }
    // By index, since the list grows.
    for (size_t i = 0; i < objects_->dirty().size(); ++i) {  // NOLINT(modernize-loop-convert)
        const ObjectId id = objects_->dirty()[i];
        if (!objects_->contains(id)) continue;
        const Object& moved = (*objects_)[id];
        const Affine& baked = transformOf(moved.mesh);
        if (baked != Affine::identity() && magnifiesRounding(baked, moved.transform)) unbake(moved.mesh);
    }
}

AffineD Baking::placedTransform(const Object& object) const {
    const AffineD transform = object.transform.relativeTo(bvh_->origin());
    const Vec3 pivot = meshes_->pivot(object.mesh);
    return pivot == Vec3{} ? transform : transform * AffineD::translating(pivot.as<double>());
}

const Affine* Baking::uploadTransforms() {
    transforms_.upload();
    return transforms_.data();
}

void Baking::bake(MeshId id) {
    const std::span<const ObjectId> users = objects_->usersOf(id);
    if (users.size() != 1) return;
    const Affine rounded = placedTransform((*objects_)[users.front()]).as<float>();
    const Box bounds{meshes_->bounds(id).lo - meshes_->pivot(id), meshes_->bounds(id).hi - meshes_->pivot(id)};
    if (!isInvertible(rounded.as<double>()) || !keepsPrecision(rounded, bounds)) return;
    if (meshes_->movesUnseen(id) && !suitsAnyTransform(rounded, bounds)) return;
    owners_[indexOf(id)] = users.front();
    transforms_.edit(indexOf(id)) = rounded;
}

}  // namespace rayloom
