// Which space `Geometry` keeps each mesh in, and how objects become records and instances.
#include "rayloom/device/parallel.h"
#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/scene/geometry/precision.h"

namespace rayloom {
namespace {

/// The box around some objects, and the object at each of its faces.
struct Outline {
    Box box = Box::empty();
    std::array<ObjectId, 6> outermost;

    Outline() { outermost.fill(ObjectId::None); }
    float size() const { return maxComponent(box.extent()); }
    void add(ObjectId id, const Box& bounds) {
        for (int axis = 0; axis < 3; ++axis) {
            if (bounds.lo[axis] < box.lo[axis]) outermost[axis] = id;
            if (bounds.hi[axis] > box.hi[axis]) outermost[3 + axis] = id;
        }
        box.grow(bounds);
    }
};

}  // namespace

bool Geometry::isPresent(const Object& object) const {
    return mesh(object.mesh).triangleCount() > 0 && isInvertible(object.transform);
}

AffineD Geometry::placedTransform(const Object& object) const {
    const AffineD transform = object.transform.relativeTo(origin());
    const Vec3 pivot = meshes_[object.mesh].pivot;
    return pivot == Vec3{} ? transform : transform * AffineD::translating(pivot.as<double>());
}

void Geometry::uploadPoints(MeshEntry& entry, std::span<const Vec3> points) {
    constexpr float kFar = 256;
    const Vec3 pivot = entry.movesUnseen ? Vec3{} : zeroFor(entry.bounds, kFar, entry.pivot);
    std::vector<Vec3> shifted(pivot == Vec3{} ? 0 : points.size());
    for (size_t i = 0; i < shifted.size(); ++i) shifted[i] = points[i] - pivot;
    points_.upload(pivot == Vec3{} ? points : shifted, entry.points.first);
    if (std::exchange(entry.pivot, pivot) != pivot) touchUsers(entry);
}

void Geometry::touchUsers(const MeshEntry& entry) {
    readBackTransforms();
    for (const ObjectId user : entry.users) touch(user);
}

void Geometry::expectUnseenMoves(MeshId id) {
    MeshEntry& entry = meshes_[id];
    pinOrigin();
    if (std::exchange(entry.movesUnseen, true)) return;
    const bool pivots = entry.pivot != Vec3{};
    if (pivots) uploadPoints(entry, entry.mesh.points);
    if (pivots || !suitsAnyTransform(entry.baked, entry.bounds)) unbake(id);
}

void Geometry::pinOrigin() {
    originIsPinned_ = true;
    moveOrigin({});
}

void Geometry::moveOrigin(Vec3 to) {
    if (to == origin()) return;
    // Trees in world space were rounded around the old origin.
    meshes_.forEach([&](MeshId id, const MeshEntry& entry) {
        if (entry.owner == ObjectId::None) return;
        if (objects_.contains(entry.owner) && !objects_[entry.owner].dirty) newMeshes_.push_back(id);
        unbake(id);
    });
    trees_.setOrigin(to);
    objects_.forEach([&](ObjectId id, const ObjectEntry&) { touch(id); });
    changes_.add({.any = true, .emitters = true});
}

// It looks at all objects only when the outermost ones have drawn in, and at none after those that show the scene to
// be near zero, which in most scenes the first few do.
void Geometry::chooseOrigin() {
    constexpr float kFar = 4;
    const std::vector<MeshId> deformed = std::exchange(deformed_, {});
    if (originIsPinned_) return;

    Outline outline;
    const auto showsNear = [&](ObjectId id) {
        if (!objects_.contains(id) || !isPresent(object(id))) return false;
        outline.add(id, transformBox(object(id).transform.as<float>(), meshes_[object(id).mesh].bounds));
        return !outline.box.isEmpty() && maxComponent(outline.box.magnitude()) < kFar / 2 * outline.size();
    };
    bool isNear = std::ranges::any_of(outermost_, showsNear);
    if (!isNear && reach_) {
        isNear = std::ranges::any_of(dirtyObjects_, showsNear) || std::ranges::any_of(deformed, [&](MeshId id) {
                     return meshes_.contains(id) && std::ranges::any_of(meshes_[id].users, showsNear);
                 });
        reach_->grow(outline.box);
    }
    if (!isNear && (!reach_ || 2 * outline.size() < maxComponent(reach_->extent()))) {
        for (uint32_t index = 0; index < objects_.end() && !isNear; ++index) isNear = showsNear(ObjectId{index});
        reach_ = outline.box;
    }
    outermost_.assign(outline.outermost.begin(), outline.outermost.end());
    if (isNear) reach_.reset();
    moveOrigin(reach_ ? zeroFor(*reach_, kFar, origin()) : Vec3{});
}

// A mesh with one user gets its tree in world space. Until that object moves, rays reach it without a
// transform; from then on it is an ordinary instance of the same tree.
void Geometry::bake(MeshId id) {
    MeshEntry& entry = meshes_[id];
    if (entry.users.size() != 1) return;
    const Affine rounded = placedTransform(object(entry.users.front())).as<float>();
    const Box bounds{entry.bounds.lo - entry.pivot, entry.bounds.hi - entry.pivot};
    if (!isInvertible(rounded.as<double>()) || !keepsPrecision(rounded, bounds)) return;
    if (entry.movesUnseen && !suitsAnyTransform(rounded, bounds)) return;
    entry.owner = entry.users.front();
    bakedTransforms_.edit(indexOf(id)) = entry.baked = rounded;
}

void Geometry::unbake(MeshId id) {
    MeshEntry& entry = meshes_[id];
    entry.owner = ObjectId::None;
    bakedTransforms_.edit(indexOf(id)) = entry.baked = Affine::identity();
    trees_.buildMesh(indexOf(id));
    touchUsers(entry);
}

Geometry::Placed Geometry::place(ObjectId id) const {
    const Object& given = object(id);
    const MeshEntry& entry = meshes_[given.mesh];
    const AffineD transform = placedTransform(given);
    const Affine rounded = transform.as<float>();
    if (!isPresent(given)) return {rounded, Affine::identity(), bvh::Placement::Absent};
    if (entry.owner == id && entry.baked == rounded) return {rounded, Affine::identity(), bvh::Placement::InPlace};
    return {rounded, worldToTree(entry.baked, transform), bvh::Placement::Transformed};
}

void Geometry::placeEdits() {
    chooseOrigin();
    for (const MeshId id : std::exchange(newMeshes_, {})) {
        if (meshes_.contains(id)) bake(id);
    }
    // By index, since the list grows.
    for (size_t i = 0; i < dirtyObjects_.size(); ++i) {  // NOLINT(modernize-loop-convert)
        if (!objects_.contains(dirtyObjects_[i])) continue;
        const Object& moved = object(dirtyObjects_[i]);
        const Affine& baked = meshes_[moved.mesh].baked;
        if (baked != Affine::identity() && magnifiesRounding(baked, moved.transform)) unbake(moved.mesh);
    }

    objectRecords_.reserve(objects_.end());
    trees_.reserveInstances(objects_.end());
    // The arithmetic runs on all cores, for as many objects at a time as the caches hold.
    constexpr size_t kRun = 8192;
    std::vector<Placed> results(min(kRun, dirtyObjects_.size()));
    for (size_t first = 0; first < dirtyObjects_.size(); first += kRun) {
        const std::span<const ObjectId> ids = std::span(dirtyObjects_).subspan(first);
        const size_t count = min(kRun, ids.size());
        forEachIndex(count, [&](size_t i) {
            if (objects_.contains(ids[i])) results[i] = place(ids[i]);
        });
        for (size_t i = 0; i < count; ++i) {
            if (objects_.contains(ids[i]) && std::exchange(objects_[ids[i]].dirty, false)) record(ids[i], results[i]);
        }
    }
    dirtyObjects_ = std::vector<ObjectId>();
    objectRecords_.upload();
}

void Geometry::record(ObjectId id, const Placed& placed) {
    const Object& given = object(id);
    objectRecords_.edit(indexOf(id)) = {placed.toWorld, given.mesh, given.appearance, given.instance, given.links};
    findClosure(given);
    trees_.setInstance(id, placed.placement, indexOf(given.mesh), placed.worldToTree, given.mask);
}

}  // namespace rayloom
