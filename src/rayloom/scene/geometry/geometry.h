#pragma once

#include "rayloom/scene/geometry/baking.h"
#include "rayloom/scene/geometry/floating_origin.h"

namespace rayloom {

/// A copy of where everything was at one time.
struct Positions {
    Buffer<ObjectRecord> objects;
    Buffer<MeshRecord> meshes;
    Buffer<Vec3> points;

    /// It has no triangles.
    GeometryView view() const { return {objects.span(), meshes.data(), points.data()}; }
};

/// A scene's meshes and objects, and the BVH over them. It passes each edit to the parts that it touches, and at a
/// commit makes records and instances of the dirty objects. What the device has is relative to `origin`.
class Geometry {
public:
    Geometry(Device& device, Materials& materials, AttributeStore& attributes);
    Geometry(const Geometry&) = delete;
    Geometry& operator=(const Geometry&) = delete;
    ~Geometry() = default;

    MeshId addMesh(Mesh mesh);
    /// Builds the BLAS anew.
    void setMesh(MeshId id, Mesh mesh);
    /// As many points as before. Refits the BLAS. The mesh no longer `isSphere`.
    void setPoints(MeshId id, std::vector<Vec3> points);
    /// Leaves the BLAS alone.
    void setAttributes(MeshId id, std::span<const Attribute> attributes);
    /// No object may still have it.
    void removeMesh(MeshId id);

    void reserveMoreObjects(size_t count) { objects_.reserveMore(count); }
    // These touch only the TLAS.
    ObjectId addObject(const Object& object);
    void setObject(ObjectId id, const Object& object);
    void setTransform(ObjectId id, const AffineD& transform) { objects_.setTransform(id, transform); }
    void removeObject(ObjectId id);
    /// Called with each object that is removed.
    std::function<void(ObjectId)> onRemoval;

    // The same edits from device memory, which stay there until the host is asked for them.
    void setPointsOnDevice(MeshId id, std::span<const Vec3> points);
    /// Of two transforms for one object, the later counts.
    void setTransformsOnDevice(std::span<const ObjectId> ids, const AffineD* transforms);

    /// Readies a mesh for points, or its objects for transforms, that the host does not get to see. It pins the origin.
    void expectUnseenMoves(MeshId id);
    /// Keeps the origin at zero from now on.
    void pinOrigin();
    Vec3 origin() const { return bvh_.origin(); }

    void setBuildOptions(const BuildOptions& options);

    /// `SceneStore::commit` calls this. With `transmittersChanged`, any mesh may newly be one that light passes
    /// through.
    Changes commit(bool transmittersChanged);

    // These include edits on the device, and so may wait for it.
    /// Without its attributes, which live on the device alone.
    const Mesh& mesh(MeshId id) const { return meshes_.mesh(id); }
    const Object& object(ObjectId id) const { return objects_[id]; }
    /// Calls `visit(id, object)` for each object that rays can hit.
    template <class Visit> void forEachObject(const Visit& visit) const {
        objects_.forEachId([&](ObjectId id) { visitIfPresent(id, visit); });
    }
    template <class Visit> void forEachEmissiveObject(const Visit& visit) const {
        objects_.forEachId([&](ObjectId id) {
            if (objects_.bindingOf(id).emits) visitIfPresent(id, visit);
        });
    }
    /// Relative to `zero`.
    Box bounds(Vec3 zero = {}) const;

    // These never wait.
    MeshTraits traits(MeshId id) const { return meshes_.traits(id); }
    MeshId meshOf(ObjectId id) const { return objects_.meshOf(id); }
    const BindingRecord& bindingOf(ObjectId id) const { return objects_.bindingOf(id); }
    void require(ObjectId id) const { objects_.require(id); }
    uint32_t objectIdEnd() const { return objects_.idEnd(); }
    struct Counts {
        size_t meshes = 0, objects = 0, triangles = 0, instancedTriangles = 0;
    };
    Counts counts() const;

    // As of the last commit.
    GeometryView view() const { return meshes_.view(records_.span()); }
    Positions copyPositions() const;
    /// In device memory, by mesh: what its BLAS has built into it.
    const Affine* bakedTransforms() { return baking_.uploadTransforms(); }
    const bvh::SceneBvh& bvh() const { return bvh_; }
    /// For worlds, and for timing builds on their own: ask it for work, and `updateBvh` queues that.
    bvh::SceneBvh& bvh() { return bvh_; }
    void updateBvh();
    /// Device memory, without the BVH.
    size_t bytes() const { return meshes_.bytes() + objects_.bytes() + baking_.bytes() + records_.bytes(); }

private:
    struct Placed {
        Affine toWorld, worldToBlas;
        bvh::Placement placement;
    };

    template <class Visit> void visitIfPresent(ObjectId id, const Visit& visit) const {
        if (isPresent(object(id), meshes_)) visit(id, object(id));
    }
    void noteMovedPoints(MeshId id, size_t count);
    void moveOrigin(Vec3 to);
    void placeDirtyObjects();
    Placed place(ObjectId id) const;
    void record(ObjectId id, const Placed& placed);
    void findSolids(ObjectId id);

    Device* device_;
    // Mutable, since reading them may fetch what is newer on the device.
    mutable MeshStore meshes_;
    mutable ObjectStore objects_;
    bvh::SceneBvh bvh_;
    Baking baking_;
    FloatingOrigin floatingOrigin_;
    Table<ObjectRecord> records_;
    /// Besides those of `objects_`.
    Changes changes_{.any = true};
};

}  // namespace rayloom
