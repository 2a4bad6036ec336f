#pragma once

#include "rayloom/bvh/build/pairing.h"
#include "rayloom/device/table.h"
#include "rayloom/scene/geometry/attribute_store.h"
#include "rayloom/scene/geometry/mesh.h"
#include "rayloom/scene/slots.h"

namespace rayloom {

/// What the host knows of a mesh wherever its points are.
struct MeshTraits {
    uint32_t pointCount, triangleCount;
    bool isSphere;
};

/// Meshes on the host and on the device. Points that were set on the device are read back when they are asked for.
class MeshStore {
public:
    MeshStore(Device& device, AttributeStore& attributes);

    MeshId add(Mesh mesh);
    void set(MeshId id, Mesh mesh);
    /// Returns whether the `pivot` has moved.
    bool setPoints(MeshId id, std::vector<Vec3> points);
    /// After `expectUnseenMoves`.
    void setPointsOnDevice(MeshId id, std::span<const Vec3> points);
    void setAttributes(MeshId id, std::span<const Attribute> attributes);
    void remove(MeshId id);

    /// Keeps the `pivot` at zero from now on. Returns whether it has moved.
    bool expectUnseenMoves(MeshId id);
    bool movesUnseen(MeshId id) const { return entries_[id].movesUnseen; }
    /// Fills in `MeshRecord::closedSubsets`, once for each set of triangles.
    void findClosedSubsets(MeshId id);
    void upload();

    /// Without its attributes, which live on the device alone.
    const Mesh& mesh(MeshId id) { return current(id).mesh; }
    const Box& bounds(MeshId id) { return current(id).bounds; }
    MeshTraits traits(MeshId id) const {
        const Entry& entry = entries_[id];
        return {entry.points.count, entry.mesh.triangleCount(), entry.mesh.isSphere};
    }
    /// What the points on the device are relative to.
    Vec3 pivot(MeshId id) const { return entries_[id].pivot; }
    bool contains(MeshId id) const { return entries_.contains(id); }
    void require(MeshId id) const { entries_.require(id); }
    void requirePointCount(MeshId id, size_t count) const;
    template <class Visit> void forEachId(const Visit& visit) const {
        entries_.forEach([&](MeshId id, const Entry&) { visit(id); });
    }

    // In device memory.
    /// With no transform.
    bvh::MeshSource sourceOf(MeshId id) const {
        const Entry& entry = entries_[id];
        return {.points = points_.data() + entry.points.first,
                .triangles = entry.mesh.indexed ? triangles_.data() + entry.triangles.first : nullptr,
                .triangleCount = entry.mesh.triangleCount()};
    }
    std::span<const Vec3> allPoints() const { return {points_.data(), points_.end()}; }
    std::span<const MeshRecord> records() const { return records_.span(); }
    GeometryView view(std::span<const ObjectRecord> objects) const;
    size_t bytes() const { return points_.bytes() + triangles_.bytes() + sources_.bytes() + records_.bytes(); }

private:
    struct Entry {
        Mesh mesh;
        Box bounds{};
        Range points, triangles, sources;
        AttributeStore::Handle attributes;
        Vec3 pivot{};
        bool movesUnseen = false;
        bool knowsClosedSubsets = false;
        /// Then `mesh.points` and `bounds` are out of date.
        bool pointsOnDevice = false;
    };

    Entry& current(MeshId id);
    bool uploadPoints(Entry& entry, std::span<const Vec3> points);
    void releaseArrays(const Entry& entry);

    Device* device_;
    AttributeStore* attributes_;
    Slots<MeshId, Entry> entries_{"mesh"};
    Arena<Vec3> points_;
    Arena<Triangle> triangles_;
    Arena<TriangleSource> sources_;
    Table<MeshRecord> records_;
    Table<uint32_t> triangleCounts_;
    uint32_t lastVersion_ = 0;
};

}  // namespace rayloom
