#include "rayloom/scene/geometry/mesh_store.h"

#include <utility>

#include "rayloom/scene/geometry/precision.h"

namespace rayloom {

MeshStore::MeshStore(Device& device, AttributeStore& attributes)
    : device_(&device),
      attributes_(&attributes),
      points_(device, "points"),
      triangles_(device, "triangles"),
      sources_(device, "triangles"),
      records_(device),
      triangleCounts_(device) {}

MeshId MeshStore::add(Mesh mesh) {
    const MeshId id = entries_.add({});
    try {
        set(id, std::move(mesh));
    } catch (...) {
        entries_.remove(id);
        throw;
    }
    return id;
}

void MeshStore::set(MeshId id, Mesh mesh) {
    Entry& entry = entries_[id];
    mesh.validate();
    Entry fresh{.bounds = mesh.bounds(), .movesUnseen = entry.movesUnseen};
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
    records_.edit(indexOf(id)) = {.firstPoint = fresh.points.first,
                                  .firstTriangle = mesh.indexed ? fresh.triangles.first : kNone,
                                  .firstSource = mesh.sources.empty() ? kNone : fresh.sources.first,
                                  .outerRadius = mesh.isSphere ? mesh.outerRadius() : 0,
                                  .attributes = fresh.attributes.records,
                                  .version = ++lastVersion_};
    triangleCounts_.edit(indexOf(id)) = mesh.triangleCount();
    fresh.mesh = std::move(mesh);
    releaseArrays(entry);
    entry = std::move(fresh);
}

void MeshStore::requirePointCount(MeshId id, size_t count) const {
    if (const uint32_t own = entries_[id].points.count; count != own)
        throw BadArgument("points has {} rows, but mesh {} has {} points", count, indexOf(id), own);
}

bool MeshStore::setPoints(MeshId id, std::vector<Vec3> points) {
    Entry& entry = entries_[id];
    entry.mesh.points = std::move(points);
    entry.mesh.isSphere = false;
    entry.bounds = entry.mesh.bounds();
    entry.pointsOnDevice = false;
    return uploadPoints(entry, entry.mesh.points);
}

void MeshStore::setPointsOnDevice(MeshId id, std::span<const Vec3> points) {
    Entry& entry = entries_[id];
    points_.flush();
    device_->copy(points_.data() + entry.points.first, points.data(), points.size_bytes());
    entry.mesh.isSphere = false;
    entry.pointsOnDevice = true;
}

void MeshStore::setAttributes(MeshId id, std::span<const Attribute> attributes) {
    Entry& entry = entries_[id];
    entry.mesh.validateAttributes(attributes);
    attributes_->remove(std::exchange(entry.attributes, attributes_->add(attributes)));
    records_.edit(indexOf(id)).attributes = entry.attributes.records;
}

void MeshStore::remove(MeshId id) {
    releaseArrays(entries_[id]);
    entries_.remove(id);
}

bool MeshStore::expectUnseenMoves(MeshId id) {
    Entry& entry = entries_[id];
    entry.movesUnseen = true;
    return entry.pivot != Vec3{} && uploadPoints(entry, entry.mesh.points);
}

void MeshStore::findClosedSubsets(MeshId id) {
    if (entries_[id].knowsClosedSubsets) return;
    records_.edit(indexOf(id)).closedSubsets = mesh(id).closedSubsets();
    entries_[id].knowsClosedSubsets = true;
}

void MeshStore::upload() {
    points_.flush();
    triangles_.flush();
    sources_.flush();
    records_.upload();
    triangleCounts_.upload();
}

GeometryView MeshStore::view(std::span<const ObjectRecord> objects) const {
    return {objects, records_.data(), points_.data(), triangles_.data(), sources_.data(), triangleCounts_.data()};
}

MeshStore::Entry& MeshStore::current(MeshId id) {
    Entry& entry = entries_[id];
    if (!entry.pointsOnDevice) return entry;
    entry.mesh.points = download(*device_, points_.data() + entry.points.first, entry.points.count);
    entry.bounds = entry.mesh.bounds();
    entry.pointsOnDevice = false;
    return entry;
}

bool MeshStore::uploadPoints(Entry& entry, std::span<const Vec3> points) {
    constexpr float kFar = 256;
    const Vec3 pivot = entry.movesUnseen ? Vec3{} : zeroFor(entry.bounds, kFar, entry.pivot);
    std::vector<Vec3> shifted(pivot == Vec3{} ? 0 : points.size());
    for (size_t i = 0; i < shifted.size(); ++i) shifted[i] = points[i] - pivot;
    points_.upload(pivot == Vec3{} ? points : shifted, entry.points.first);
    return std::exchange(entry.pivot, pivot) != pivot;
}

void MeshStore::releaseArrays(const Entry& entry) {
    points_.release(entry.points);
    triangles_.release(entry.triangles);
    sources_.release(entry.sources);
    attributes_->remove(entry.attributes);
}

}  // namespace rayloom
