#pragma once

#include <optional>

#include "rayloom/bvh/trees.h"
#include "rayloom/scene/geometry/mesh.h"
#include "rayloom/scene/light/links.h"
#include "rayloom/scene/material/materials.h"
#include "rayloom/scene/slots.h"

namespace rayloom {

/// One placement of a mesh.
struct Object {
    MeshId mesh = MeshId::None;
    /// Under a singular one, the object is not there.
    AffineD transform = AffineD::identity();
    /// With none, it is grey in pictures.
    BindingId appearance = BindingId::None;
    /// Its place among its prim's instances.
    uint32_t instance = 0;
    Membership links = Membership::None;
    /// See `bvh::Instance`.
    uint32_t mask = kNone;

    bool operator==(const Object&) const = default;
};

/// The shading half of an object. `bvh::Instance`, under the same id, has the inverse and the tree's root.
struct alignas(64) ObjectRecord {
    Affine objectToWorld;
    MeshId mesh = MeshId::None;
    BindingId appearance;
    uint32_t instance;
    Membership links;
};
static_assert(sizeof(ObjectRecord) == 64 && offsetof(ObjectRecord, mesh) == 48);

/// Where everything is, as kernels read it.
struct GeometryView {
    std::span<const ObjectRecord> objects;
    const MeshRecord* meshes;
    const Vec3* points;
    const Triangle* triangles;
    const TriangleSource* sources;
    /// By mesh.
    const uint32_t* triangleCounts;
};

/// A copy of where everything was at one time.
struct Positions {
    Buffer<ObjectRecord> objects;
    Buffer<MeshRecord> meshes;
    Buffer<Vec3> points;

    /// It has no triangles.
    GeometryView view() const { return {objects.span(), meshes.data(), points.data()}; }
};

RAYLOOM_HD bool isInvertible(const AffineD& transform) {
    return transform.as<float>().isFinite() && transform.inverse().as<float>().isFinite();
}

/// For an object whose mesh's tree has `baked` built into it.
RAYLOOM_HD Affine worldToTree(const Affine& baked, const AffineD& transform) {
    return (baked.as<double>() * transform.inverse()).as<float>();
}

/// A scene's meshes and objects, and the trees over them. Floats are coarse far from zero, so what the device has is
/// relative to an `origin`, which follows a scene that lies far away as a whole.
class Geometry {
public:
    Geometry(Device& device, Materials& materials, AttributeStore& attributes);

    MeshId addMesh(Mesh mesh);
    /// Builds the mesh's tree anew.
    void setMesh(MeshId id, Mesh mesh);
    /// As many points as before. Refits the mesh's tree. It no longer `isSphere`.
    void setPoints(MeshId id, std::vector<Vec3> points);
    /// Leaves the tree alone.
    void setAttributes(MeshId id, std::span<const Attribute> attributes);
    /// No object may still have it.
    void removeMesh(MeshId id);

    void reserveMoreObjects(size_t count);
    // These touch only the top-level tree.
    ObjectId addObject(const Object& object);
    void setObject(ObjectId id, const Object& object);
    void setTransform(ObjectId id, const AffineD& transform);
    void removeObject(ObjectId id);

    // The same edits from device memory, which stay there. The host's side of this class lags behind them until
    // `readBack`, which other edits call as needed.
    void setPointsOnDevice(MeshId id, std::span<const Vec3> points);
    /// Of two transforms for one object, the later counts.
    void setTransformsOnDevice(std::span<const ObjectId> ids, const AffineD* transforms);
    void readBack();
    /// `object`, with any move on the device read back.
    const Object& currentObject(ObjectId id) { return readBackTransforms(), object(id); }

    /// Readies a mesh for points, or its objects for transforms, that the host does not get to see. It pins the origin.
    void expectUnseenMoves(MeshId id);
    /// Keeps the origin at zero from now on.
    void pinOrigin();
    Vec3 origin() const { return trees_.origin(); }

    void setBuildOptions(const BuildOptions& options);

    /// `SceneStore::commit` calls this. With `transmittersChanged`, any mesh may newly be one that light passes
    /// through.
    Changes commit(bool transmittersChanged);

    /// As of the last commit.
    Positions copyPositions() const;

    /// Without its attributes, which live on the device alone.
    const Mesh& mesh(MeshId id) const { return meshes_[id].mesh; }
    const Object& object(ObjectId id) const { return objects_[id].object; }
    /// Calls `visit(id, object)` for each object that rays can hit.
    template <class Visit> void forEachObject(const Visit& visit) const {
        objects_.forEach([&](ObjectId id, const ObjectEntry& entry) {
            if (isPresent(entry.object)) visit(id, entry.object);
        });
    }
    uint32_t objectIdEnd() const { return objects_.end(); }
    /// Relative to `zero`.
    Box bounds(Vec3 zero = {}) const;

    struct Counts {
        size_t meshes = 0, objects = 0, triangles = 0, instancedTriangles = 0;
    };
    Counts counts() const;

    GeometryView view() const;
    /// In device memory, by mesh: what its tree has built into it.
    const Affine* bakedTransforms() { return bakedTransforms_.upload(), bakedTransforms_.data(); }
    /// Called with each object that is removed.
    std::function<void(ObjectId)> onRemoval;
    const bvh::Trees& trees() const { return trees_; }
    /// For timing builds on their own: ask the trees for work, and `updateTrees` queues it.
    bvh::Trees& trees() { return trees_; }
    void updateTrees();
    /// Device memory, without the trees.
    size_t bytes() const;

private:
    struct MeshEntry {
        Mesh mesh;
        Box bounds{};
        Range points, triangles, sources;
        AttributeStore::Handle attributes;
        std::vector<ObjectId> users;
        /// The object whose transform is built into the tree, and that transform.
        ObjectId owner = ObjectId::None;
        Affine baked = Affine::identity();
        /// What the points on the device are relative to.
        Vec3 pivot{};
        bool movesUnseen = false;
        bool closureKnown = false;
        bool pointsOnDevice = false;
    };

    struct ObjectEntry {
        Object object;
        /// Its index in its mesh's `users`.
        uint32_t userIndex = 0;
        bool dirty = false;
        /// The last batch that moved it on the device since `readBack`, or 0.
        uint64_t batch = 0;
    };

    struct Placed {
        Affine toWorld, worldToTree;
        bvh::Placement placement;
    };

    void releaseArrays(const MeshEntry& entry);
    void attach(ObjectId id, MeshId mesh);
    void detach(ObjectId id);
    void touch(ObjectId id);
    void noteChange(const Object& object);
    bool isPresent(const Object& object) const;
    /// From the points on the device to the space of the trees.
    AffineD placedTransform(const Object& object) const;
    void uploadPoints(MeshEntry& entry, std::span<const Vec3> points);
    void touchUsers(const MeshEntry& entry);
    void moveOrigin(Vec3 to);
    void chooseOrigin();
    void bake(MeshId id);
    void unbake(MeshId id);
    Placed place(ObjectId id) const;
    void record(ObjectId id, const Placed& placed);
    void placeEdits();
    void notePoints(MeshId id, size_t count);
    void readBackPoints(MeshEntry& entry);
    void readBackTransforms();
    void findClosure(const Object& object);
    bvh::MeshSource sourceOf(MeshId id) const;

    Device* device_;
    Materials* materials_;
    AttributeStore* attributes_;
    BindingId defaultAppearance_ = BindingId::None;
    Slots<MeshId, MeshEntry> meshes_{"mesh"};
    Slots<ObjectId, ObjectEntry> objects_{"object"};
    Arena<Vec3> points_;
    Arena<Triangle> triangles_;
    Arena<TriangleSource> sources_;
    Table<MeshRecord> meshRecords_;
    Table<uint32_t> triangleCounts_;
    Table<ObjectRecord> objectRecords_;
    /// By mesh: `MeshEntry::baked`.
    Table<Affine> bakedTransforms_;
    bvh::Trees trees_;

    std::vector<MeshId> newMeshes_;
    /// It may also have some that are gone, or twice.
    std::vector<ObjectId> dirtyObjects_;
    /// Those with new points, while there is a `reach_`.
    std::vector<MeshId> deformed_;
    /// Holds every object. A scene that is known to be near zero has none.
    std::optional<Box> reach_;
    /// The objects that last settled where the origin is.
    std::vector<ObjectId> outermost_;
    bool originIsPinned_ = false;
    /// By object id, for those that a batch has moved.
    Buffer<AffineD> movedTransforms_;
    uint64_t lastBatch_ = 0;
    Changes changes_{.any = true};
    uint32_t lastVersion_ = 0;
};

}  // namespace rayloom
