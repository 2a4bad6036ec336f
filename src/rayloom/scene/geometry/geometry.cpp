#include "rayloom/scene/geometry/geometry.h"

#include "rayloom/device/launch.h"
#include "rayloom/device/parallel.h"
#include "rayloom/scene/geometry/move_objects.h"
#include "rayloom/scene/geometry/precision.h"

namespace rayloom {

Geometry::Geometry(Device& device, Materials& materials, AttributeStore& attributes)
    : device_(&device),
      meshes_(device, attributes),
      objects_(device, materials),
      bvh_(device),
      baking_(device, meshes_, objects_, bvh_),
      records_(device) {}

MeshId Geometry::addMesh(Mesh mesh) {
    const MeshId id = meshes_.add(std::move(mesh));
    try {
        baking_.restart(id);
    } catch (...) {
        meshes_.remove(id);
        throw;
    }
    changes_.any = true;
    return id;
}

void Geometry::setMesh(MeshId id, Mesh mesh) {
    meshes_.set(id, std::move(mesh));
    baking_.restart(id);
    changes_.any = true;
}

void Geometry::setPoints(MeshId id, std::vector<Vec3> points) {
    noteMovedPoints(id, points.size());
    if (meshes_.setPoints(id, std::move(points))) objects_.markUsersDirty(id);
    floatingOrigin_.noteDeformed(id);
}

void Geometry::setPointsOnDevice(MeshId id, std::span<const Vec3> points) {
    noteMovedPoints(id, points.size());
    expectUnseenMoves(id);
    meshes_.setPointsOnDevice(id, points);
}

void Geometry::noteMovedPoints(MeshId id, size_t count) {
    meshes_.requirePointCount(id, count);
    bvh_.refitBlas(indexOf(id));
    for (const ObjectId user : objects_.usersOf(id)) objects_.noteChange(user);
    changes_.any = true;
}

void Geometry::setAttributes(MeshId id, std::span<const Attribute> attributes) {
    meshes_.setAttributes(id, attributes);
    // An emitter may take its radiance from them.
    for (const ObjectId user : objects_.usersOf(id)) objects_.noteChange(user);
    changes_.any = true;
}

void Geometry::removeMesh(MeshId id) {
    meshes_.require(id);
    if (const size_t users = objects_.usersOf(id).size(); users > 0)
        throw Error("mesh {} is still used by {} objects", indexOf(id), users);
    bvh_.removeMesh(indexOf(id));
    meshes_.remove(id);
}

ObjectId Geometry::addObject(const Object& object) {
    meshes_.require(object.mesh);
    return objects_.add(object);
}

void Geometry::setObject(ObjectId id, const Object& object) {
    meshes_.require(object.mesh);
    objects_.set(id, object);
}

void Geometry::removeObject(ObjectId id) {
    objects_.remove(id);
    records_.edit(indexOf(id)) = {};
    bvh_.setInstance(id, bvh::Placement::Absent);
    if (onRemoval) onRemoval(id);
}

void Geometry::setTransformsOnDevice(std::span<const ObjectId> ids, const AffineD* transforms) {
    for (const ObjectId id : ids) expectUnseenMoves(meshOf(id));
    placeDirtyObjects();
    // Only the host can make an instance of an object, or tell the lights that an emitter has come or gone.
    const auto needsHost = [&](ObjectId id) {
        return bindingOf(id).emits || bvh_.placement(id) != bvh::Placement::Transformed;
    };
    if (std::ranges::any_of(ids, needsHost)) {
        const std::vector<AffineD> values = download(*device_, transforms, ids.size());
        for (size_t i = 0; i < ids.size(); ++i) setTransform(ids[i], values[i]);
        return;
    }
    Buffer<ObjectId> targets(*device_, ids.size());
    const Affine* const baked = bakedTransforms();
    bvh::Instance* const instances = bvh_.movableInstances();
    targets.upload(objects_.beginDeviceMove(ids));
    launch(*device_, "scene/move", ids.size(),
           MoveObjects{targets.data(), transforms, baked, objects_.deviceTransforms(), records_.writableData(),
                       instances});
}

void Geometry::expectUnseenMoves(MeshId id) {
    const bool isReady = meshes_.movesUnseen(id);
    pinOrigin();
    if (isReady) return;
    const bool pivotMoved = meshes_.expectUnseenMoves(id);
    if (pivotMoved || !suitsAnyTransform(baking_.transformOf(id), meshes_.bounds(id))) baking_.unbake(id);
}

void Geometry::pinOrigin() {
    floatingOrigin_.pin();
    moveOrigin({});
}

void Geometry::moveOrigin(Vec3 to) {
    if (to == origin()) return;
    baking_.restartAll();
    bvh_.setOrigin(to);
    objects_.forEachId([&](ObjectId id) { objects_.markDirty(id); });
    changes_.add({.any = true, .emitters = true});
}

void Geometry::setBuildOptions(const BuildOptions& options) {
    bvh_.setOptions(options);
    changes_.any = true;
}

Changes Geometry::commit(bool transmittersChanged) {
    if (transmittersChanged) objects_.forEachId([&](ObjectId id) { findSolids(id); });
    placeDirtyObjects();
    meshes_.upload();
    do {
        updateBvh();
    } while (bvh_.settle());
    changes_.add(objects_.takeChanges());
    return std::exchange(changes_, {});
}

void Geometry::placeDirtyObjects() {
    moveOrigin(floatingOrigin_.choose(origin(), meshes_, objects_));
    baking_.update();
    records_.reserve(objects_.idEnd());
    bvh_.reserveInstances(objects_.idEnd());
    // The arithmetic runs on all cores, for as many objects at a time as the caches hold. While any is dirty, none has
    // a move to read back.
    constexpr size_t kRun = 8192;
    const std::span<const ObjectId> dirty = objects_.dirty();
    std::vector<Placed> results(min(kRun, dirty.size()));
    for (size_t first = 0; first < dirty.size(); first += kRun) {
        const std::span<const ObjectId> ids = dirty.subspan(first, min(kRun, dirty.size() - first));
        forEachIndex(ids.size(), [&](size_t i) {
            if (objects_.contains(ids[i])) results[i] = place(ids[i]);
        });
        for (size_t i = 0; i < ids.size(); ++i) {
            if (objects_.contains(ids[i]) && objects_.markClean(ids[i])) record(ids[i], results[i]);
        }
    }
    objects_.clearDirty();
    records_.upload();
}

Geometry::Placed Geometry::place(ObjectId id) const {
    const Object& given = object(id);
    const Affine& baked = baking_.transformOf(given.mesh);
    const AffineD transform = baking_.placedTransform(given);
    const Affine rounded = transform.as<float>();
    if (!isPresent(given, meshes_)) return {rounded, Affine::identity(), bvh::Placement::Absent};
    if (baking_.ownerOf(given.mesh) == id && baked == rounded)
        return {rounded, Affine::identity(), bvh::Placement::InPlace};
    return {rounded, worldToBlas(baked, transform), bvh::Placement::Transformed};
}

void Geometry::record(ObjectId id, const Placed& placed) {
    const Object& given = object(id);
    records_.edit(indexOf(id)) = {placed.toWorld, given.mesh, given.binding, given.instance, given.links};
    findSolids(id);
    bvh_.setInstance(id, placed.placement, indexOf(given.mesh), placed.worldToBlas, given.mask);
}

void Geometry::findSolids(ObjectId id) {
    if (bindingOf(id).transmits) meshes_.findClosedSubsets(meshOf(id));
}

void Geometry::updateBvh() {
    bvh_.update([&](uint32_t index) {
        const MeshId id{index};
        bvh::MeshSource source = meshes_.sourceOf(id);
        source.transform = baking_.transformOf(id);
        source.owner = baking_.ownerOf(id);
        return source;
    });
}

Positions Geometry::copyPositions() const {
    const auto copyOf = [&]<class T>(std::span<const T> current) { return Buffer<T>(*device_, current); };
    return {copyOf(records_.span()), copyOf(meshes_.records()), copyOf(meshes_.allPoints())};
}

Box Geometry::bounds(Vec3 zero) const {
    Box box = Box::empty();
    forEachObject([&](ObjectId, const Object& each) {
        box.grow(transformBox(each.transform.relativeTo(zero).as<float>(), meshes_.bounds(each.mesh)));
    });
    return box;
}

Geometry::Counts Geometry::counts() const {
    Counts result{.objects = objects_.size()};
    meshes_.forEachId([&](MeshId id) {
        const size_t triangles = traits(id).triangleCount;
        ++result.meshes;
        result.triangles += triangles;
        result.instancedTriangles += triangles * objects_.usersOf(id).size();
    });
    return result;
}

}  // namespace rayloom
