#include "rayloom/scene/geometry/object_store.h"

namespace rayloom {

ObjectId ObjectStore::add(const Object& object) {
    const ObjectId id = entries_.add({});
    try {
        set(id, object);
    } catch (...) {
        entries_.remove(id);
        throw;
    }
    return id;
}

void ObjectStore::set(ObjectId id, Object object) {
    readBack();
    Entry& entry = entries_[id];
    if (object.binding == BindingId::None) {
        if (defaultBinding_ == BindingId::None)
            defaultBinding_ = materials_->addBinding({.materials = {materials_->add({})}});
        object.binding = defaultBinding_;
    }
    materials_->requireBinding(object.binding);
    if (entry.object.mesh != MeshId::None) noteChange(id);
    if (object.mesh != entry.object.mesh) {
        detach(id);
        attach(id, object.mesh);
    }
    entry.object = object;
    enlistDirty(id);
}

void ObjectStore::setTransform(ObjectId id, const AffineD& transform) {
    readBack();
    entries_[id].object.transform = transform;
    enlistDirty(id);
}

void ObjectStore::remove(ObjectId id) {
    readBack();
    noteChange(id);
    detach(id);
    entries_.remove(id);
}

std::vector<ObjectId> ObjectStore::beginDeviceMove(std::span<const ObjectId> ids) {
    if (deviceTransforms_.size() < idEnd()) deviceTransforms_ = Buffer<AffineD>::filled(*device_, idEnd(), 0);
    std::vector<ObjectId> lastOnly(ids.begin(), ids.end());
    ++deviceMoves_;
    for (size_t i = ids.size(); i-- > 0;) {
        if (std::exchange(entries_[ids[i]].deviceMove, deviceMoves_) == deviceMoves_) lastOnly[i] = ObjectId::None;
    }
    changes_.any = true;
    return lastOnly;
}

void ObjectStore::markDirty(ObjectId id) {
    readBack();
    enlistDirty(id);
}

void ObjectStore::markUsersDirty(MeshId mesh) {
    for (const ObjectId user : usersOf(mesh)) markDirty(user);
}

std::span<const ObjectId> ObjectStore::usersOf(MeshId mesh) const {
    return indexOf(mesh) < users_.size() ? users_[indexOf(mesh)] : std::span<const ObjectId>();
}

void ObjectStore::readBack() {
    if (deviceMoves_ == 0) return;
    const std::vector<AffineD> moved = deviceTransforms_.download();
    deviceMoves_ = 0;
    forEachId([&](ObjectId id) {
        if (std::exchange(entries_[id].deviceMove, 0) == 0) return;
        entries_[id].object.transform = moved[indexOf(id)];
        enlistDirty(id);
    });
}

void ObjectStore::enlistDirty(ObjectId id) {
    noteChange(id);
    Entry& entry = entries_[id];
    if (entry.dirty) return;
    dirty_.push_back(id);
    entry.dirty = true;
}

void ObjectStore::attach(ObjectId id, MeshId mesh) {
    if (indexOf(mesh) >= users_.size()) users_.resize(indexOf(mesh) + 1);
    std::vector<ObjectId>& users = users_[indexOf(mesh)];
    entries_[id].userIndex = static_cast<uint32_t>(users.size());
    users.push_back(id);
}

void ObjectStore::detach(ObjectId id) {
    const Entry& entry = entries_[id];
    if (entry.object.mesh == MeshId::None) return;
    std::vector<ObjectId>& users = users_[indexOf(entry.object.mesh)];
    users[entry.userIndex] = users.back();
    entries_[users.back()].userIndex = entry.userIndex;
    users.pop_back();
    if (users.empty()) users.shrink_to_fit();
}

}  // namespace rayloom
