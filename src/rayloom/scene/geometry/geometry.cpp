#include "rayloom/scene/geometry/geometry.h"

#include <utility>

namespace rayloom {

Geometry::Geometry(Device& device, Materials& materials, AttributeStore& attributes)
    : device_(&device),
      materials_(&materials),
      attributes_(&attributes),
      points_(device, "points"),
      triangles_(device, "triangles"),
      sources_(device, "triangles"),
      meshRecords_(device),
      triangleCounts_(device),
      objectRecords_(device),
      bakedTransforms_(device),
      trees_(device) {}

MeshId Geometry::addMesh(Mesh mesh) {
    const MeshId id = meshes_.add({});
    try {
        setMesh(id, std::move(mesh));
    } catch (...) {
        meshes_.remove(id);
        throw;
    }
    return id;
}

void Geometry::setMesh(MeshId id, Mesh mesh) {
    MeshEntry& entry = meshes_[id];
    mesh.validate();
    readBackTransforms();
    MeshEntry fresh{.bounds = mesh.bounds(), .movesUnseen = entry.movesUnseen};
    try {
        fresh.points = points_.allocate(mesh.points.size());
        uploadPoints(fresh, mesh.points);
        fresh.triangles = triangles_.add(mesh.triangles);
        fresh.sources = sources_.add(mesh.sources);
        fresh.attributes = attributes_->add(std::exchange(mesh.attributes, {}));
    } catch (...) {
        releaseArrays(fresh);
        throw;
    }
    meshRecords_.edit(indexOf(id)) = {.firstPoint = fresh.points.first,
                                      .firstTriangle = mesh.indexed ? fresh.triangles.first : kNone,
                                      .firstSource = mesh.sources.empty() ? kNone : fresh.sources.first,
                                      .outerRadius = mesh.isSphere ? mesh.outerRadius() : 0,
                                      .attributes = fresh.attributes.records,
                                      .version = ++lastVersion_};
    triangleCounts_.edit(indexOf(id)) = mesh.triangleCount();
    bakedTransforms_.edit(indexOf(id)) = fresh.baked;
    fresh.mesh = std::move(mesh);
    fresh.users = std::move(entry.users);
    releaseArrays(entry);
    entry = std::move(fresh);

    trees_.buildMesh(indexOf(id));
    newMeshes_.push_back(id);
    touchUsers(entry);
    changes_.any = true;
}

void Geometry::setPoints(MeshId id, std::vector<Vec3> points) {
    MeshEntry& entry = meshes_[id];
    notePoints(id, points.size());
    entry.mesh.points = std::move(points);
    entry.bounds = entry.mesh.bounds();
    uploadPoints(entry, entry.mesh.points);
    if (reach_) deformed_.push_back(id);
    entry.pointsOnDevice = false;
}

void Geometry::notePoints(MeshId id, size_t count) {
    MeshEntry& entry = meshes_[id];
    if (count != entry.points.count)
        throw BadArgument("points has {} rows, but mesh {} has {} points", count, indexOf(id), entry.points.count);
    entry.mesh.isSphere = false;
    trees_.refitMesh(indexOf(id));
    for (const ObjectId user : entry.users) noteChange(object(user));
    changes_.any = true;
}

void Geometry::setAttributes(MeshId id, std::span<const Attribute> attributes) {
    MeshEntry& entry = meshes_[id];
    entry.mesh.validateAttributes(attributes);
    attributes_->remove(std::exchange(entry.attributes, attributes_->add(attributes)));
    meshRecords_.edit(indexOf(id)).attributes = entry.attributes.records;
    changes_.any = true;
}

void Geometry::removeMesh(MeshId id) {
    if (const size_t users = meshes_[id].users.size(); users > 0)
        throw Error("mesh {} is still used by {} objects", indexOf(id), users);
    trees_.removeMesh(indexOf(id));
    releaseArrays(meshes_[id]);
    meshes_.remove(id);
}

void Geometry::releaseArrays(const MeshEntry& entry) {
    points_.release(entry.points);
    triangles_.release(entry.triangles);
    sources_.release(entry.sources);
    attributes_->remove(entry.attributes);
}

void Geometry::reserveMoreObjects(size_t count) { objects_.reserveMore(count); }

ObjectId Geometry::addObject(const Object& object) {
    const ObjectId id = objects_.add({});
    try {
        setObject(id, object);
    } catch (...) {
        objects_.remove(id);
        throw;
    }
    return id;
}

void Geometry::setObject(ObjectId id, const Object& object) {
    readBackTransforms();
    ObjectEntry& entry = objects_[id];
    meshes_.require(object.mesh);
    if (object.appearance == BindingId::None && defaultAppearance_ == BindingId::None) {
        defaultAppearance_ = materials_->addBinding({.materials = {materials_->add({})}});
    }
    Object next = object;
    if (next.appearance == BindingId::None) next.appearance = defaultAppearance_;
    noteChange(next);
    if (entry.object.mesh != MeshId::None) noteChange(entry.object);
    if (next.mesh != entry.object.mesh) {
        detach(id);
        attach(id, next.mesh);
    }
    entry.object = next;
    touch(id);
}

void Geometry::setTransform(ObjectId id, const AffineD& transform) {
    readBackTransforms();
    objects_[id].object.transform = transform;
    touch(id);
}

void Geometry::removeObject(ObjectId id) {
    readBackTransforms();
    noteChange(object(id));
    detach(id);
    objects_.remove(id);
    objectRecords_.edit(indexOf(id)) = {};
    trees_.setInstance(id, bvh::Placement::Absent);
    if (onRemoval) onRemoval(id);
}

void Geometry::attach(ObjectId id, MeshId mesh) {
    std::vector<ObjectId>& users = meshes_[mesh].users;
    objects_[id].userIndex = static_cast<uint32_t>(users.size());
    users.push_back(id);
}

void Geometry::detach(ObjectId id) {
    const ObjectEntry& entry = objects_[id];
    if (entry.object.mesh == MeshId::None) return;
    std::vector<ObjectId>& users = meshes_[entry.object.mesh].users;
    users[entry.userIndex] = users.back();
    objects_[users.back()].userIndex = entry.userIndex;
    users.pop_back();
}

void Geometry::touch(ObjectId id) {
    ObjectEntry& entry = objects_[id];
    noteChange(entry.object);
    if (entry.dirty) return;
    dirtyObjects_.push_back(id);
    entry.dirty = true;
}

void Geometry::noteChange(const Object& object) {
    changes_.add({true, materials_->appearance(object.appearance).emits});
}

void Geometry::setBuildOptions(const BuildOptions& options) {
    trees_.setOptions(options);
    changes_.any = true;
}

void Geometry::findClosure(const Object& object) {
    MeshEntry& entry = meshes_[object.mesh];
    if (!materials_->appearance(object.appearance).transmits || std::exchange(entry.closureKnown, true)) return;
    readBackPoints(entry);
    meshRecords_.edit(indexOf(object.mesh)).closedSubsets = entry.mesh.closedSubsets();
}

bvh::MeshSource Geometry::sourceOf(MeshId id) const {
    const MeshEntry& entry = meshes_[id];
    return {entry.baked, points_.data() + entry.points.first,
            entry.mesh.indexed ? triangles_.data() + entry.triangles.first : nullptr, entry.mesh.triangleCount(),
            entry.owner};
}

Changes Geometry::commit(bool transmittersChanged) {
    if (transmittersChanged) objects_.forEach([&](ObjectId, const ObjectEntry& entry) { findClosure(entry.object); });
    placeEdits();
    points_.flush();
    triangles_.flush();
    sources_.flush();
    meshRecords_.upload();
    triangleCounts_.upload();
    do {
        updateTrees();
    } while (trees_.settle());
    return std::exchange(changes_, {});
}

void Geometry::updateTrees() {
    trees_.update([&](uint32_t mesh) { return sourceOf(MeshId{mesh}); });
}

Positions Geometry::copyPositions() const {
    const auto copyOf = [&]<class T>(std::span<const T> current) {
        Buffer<T> copy(*device_, current.size());
        device_->copy(copy.data(), current.data(), current.size_bytes());
        return copy;
    };
    return {copyOf(objectRecords_.span()), copyOf(meshRecords_.span()),
            copyOf(std::span<const Vec3>(points_.data(), points_.end()))};
}

Box Geometry::bounds(Vec3 zero) const {
    Box box = Box::empty();
    forEachObject([&](ObjectId, const Object& each) {
        box.grow(transformBox(each.transform.relativeTo(zero).as<float>(), meshes_[each.mesh].bounds));
    });
    return box;
}

Geometry::Counts Geometry::counts() const {
    Counts result{.meshes = meshes_.size(), .objects = objects_.size()};
    meshes_.forEach([&](MeshId, const MeshEntry& entry) {
        result.triangles += entry.mesh.triangleCount();
        result.instancedTriangles += entry.mesh.triangleCount() * entry.users.size();
    });
    return result;
}

GeometryView Geometry::view() const {
    return {objectRecords_.span(), meshRecords_.data(), points_.data(),
            triangles_.data(),     sources_.data(),     triangleCounts_.data()};
}

size_t Geometry::bytes() const {
    return points_.bytes() + triangles_.bytes() + sources_.bytes() + meshRecords_.bytes() + objectRecords_.bytes() +
           bakedTransforms_.bytes() + movedTransforms_.bytes();
}

}  // namespace rayloom
