#include "rayloom/scene/geometry.h"

#include <utility>

namespace rayloom {
namespace {

/// Rounding to world space costs a small mesh far from the origin the bits that it has in its own space.
bool keepsPrecision(const Affine& transform, const Box& bounds) {
    constexpr float kMostLoss = 4096;
    return maxComponent(abs(transform.origin())) <= kMostLoss * maxComponent(transform.reach(bounds.magnitude()));
}

/// Whether a tree that was built under `baked` would show its rounding when moved to `transform`, as when something
/// that started out flat or tiny has grown.
bool magnifiesRounding(const Affine& baked, const AffineD& transform) {
    constexpr double kMostStretch = 16;
    const AffineD move = transform * baked.as<double>().inverse();
    return maxComponent(move.reach(Vec3d::all(1))) > kMostStretch;
}

}  // namespace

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
    MeshEntry fresh;
    try {
        fresh.points = points_.add(mesh.points);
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
                                      .tree = bvh::treeOf(indexOf(id)),
                                      .attributes = fresh.attributes.records,
                                      .version = ++lastVersion_};
    triangleCounts_.edit(indexOf(id)) = mesh.triangleCount();
    bakedTransforms_.edit(indexOf(id)) = fresh.baked;
    fresh.bounds = mesh.bounds();
    fresh.mesh = std::move(mesh);
    fresh.users = std::move(entry.users);
    releaseArrays(entry);
    entry = std::move(fresh);

    trees_.buildMesh(indexOf(id));
    newMeshes_.push_back(id);
    for (const ObjectId user : entry.users) touch(user);
    changes_.any = true;
}

void Geometry::setPoints(MeshId id, std::vector<Vec3> points) {
    MeshEntry& entry = meshes_[id];
    notePoints(id, points.size());
    points_.upload(points, entry.points.first);
    entry.mesh.points = std::move(points);
    entry.bounds = entry.mesh.bounds();
    entry.pointsOnDevice = false;
}

void Geometry::notePoints(MeshId id, size_t count) {
    const MeshEntry& entry = meshes_[id];
    if (count != entry.points.count)
        throw BadArgument("points has {} rows, but mesh {} has {} points", count, indexOf(id), entry.points.count);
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
    if (object.appearance == AppearanceId::None && defaultAppearance_ == AppearanceId::None) {
        defaultAppearance_ = materials_->addAppearance({.materials = {materials_->add({})}});
    }
    Object next = object;
    if (next.appearance == AppearanceId::None) next.appearance = defaultAppearance_;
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
    if (!std::exchange(entry.dirty, true)) dirtyObjects_.push_back(id);
}

void Geometry::noteChange(const Object& object) {
    changes_.add({true, materials_->appearance(object.appearance).emits});
}

void Geometry::setBuildOptions(const BuildOptions& options) {
    trees_.setOptions(options);
    changes_.any = true;
}

bool Geometry::isPresent(const Object& object) const {
    return mesh(object.mesh).triangleCount() > 0 && isInvertible(object.transform);
}

// A mesh with one user gets its tree in world space. Until that object moves, rays reach it without a
// transform; from then on it is an ordinary instance of the same tree.
void Geometry::chooseTreeSpace(MeshId id) {
    MeshEntry& entry = meshes_[id];
    if (entry.users.size() != 1) return;
    const AffineD& transform = object(entry.users.front()).transform;
    const Affine rounded = transform.as<float>();
    if (!isInvertible(rounded.as<double>()) || !keepsPrecision(rounded, entry.bounds)) return;
    entry.owner = entry.users.front();
    bakedTransforms_.edit(indexOf(id)) = entry.baked = rounded;
}

void Geometry::place(ObjectId id) {
    const Object& placed = object(id);
    const MeshEntry& entry = meshes_[placed.mesh];
    const Affine rounded = placed.transform.as<float>();
    objectRecords_.edit(indexOf(id)) = {rounded, placed.mesh, placed.appearance, placed.instance, placed.links};
    findClosure(placed);
    if (!isPresent(placed)) return trees_.setInstance(id, bvh::Placement::Absent);
    if (entry.owner == id && entry.baked == rounded)
        return trees_.setInstance(id, bvh::Placement::InPlace, indexOf(placed.mesh), Affine::identity(), placed.mask);
    trees_.setInstance(id, bvh::Placement::Transformed, indexOf(placed.mesh),
                       worldToTree(entry.baked, placed.transform), placed.mask);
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

void Geometry::placeEdits() {
    for (const MeshId id : std::exchange(newMeshes_, {})) {
        if (meshes_.contains(id)) chooseTreeSpace(id);
    }
    // By index, since the list grows.
    for (size_t i = 0; i < dirtyObjects_.size(); ++i) {  // NOLINT(modernize-loop-convert)
        if (!objects_.contains(dirtyObjects_[i])) continue;
        const Object& moved = object(dirtyObjects_[i]);
        MeshEntry& entry = meshes_[moved.mesh];
        if (entry.baked == Affine::identity() || !magnifiesRounding(entry.baked, moved.transform)) continue;
        entry.owner = ObjectId::None;
        bakedTransforms_.edit(indexOf(moved.mesh)) = entry.baked = Affine::identity();
        trees_.buildMesh(indexOf(moved.mesh));
        for (const ObjectId user : entry.users) touch(user);
    }
    for (const ObjectId id : std::exchange(dirtyObjects_, {})) {
        if (objects_.contains(id) && std::exchange(objects_[id].dirty, false)) place(id);
    }
    objectRecords_.upload();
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

Box Geometry::bounds() const {
    Box box = Box::empty();
    forEachObject([&](ObjectId, const Object& each) {
        box.grow(transformBox(each.transform.as<float>(), meshes_[each.mesh].bounds));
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
