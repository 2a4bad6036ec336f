// The edits of `Geometry` that come from device memory, and how the host catches up with them.
#include <utility>

#include "rayloom/device/launch.h"
#include "rayloom/scene/geometry/move_objects.h"

namespace rayloom {

void Geometry::setPointsOnDevice(MeshId id, std::span<const Vec3> points) {
    notePoints(id, points.size());
    expectUnseenMoves(id);
    points_.flush();
    device_->copy(points_.data() + meshes_[id].points.first, points.data(), points.size_bytes());
    meshes_[id].pointsOnDevice = true;
}

void Geometry::setTransformsOnDevice(std::span<const ObjectId> ids, const AffineD* transforms) {
    for (const ObjectId id : ids) expectUnseenMoves(object(id).mesh);
    placeEdits();
    // Only the host can make an instance of an object, or tell the lights that an emitter has come or gone.
    bool needsHost = false;
    for (const ObjectId id : ids)
        needsHost |=
            materials_->appearance(object(id).appearance).emits || trees_.placement(id) != bvh::Placement::Transformed;
    if (needsHost) {
        const std::vector<AffineD> values = download(*device_, transforms, ids.size());
        for (size_t i = 0; i < ids.size(); ++i) setTransform(ids[i], values[i]);
        return;
    }
    if (movedTransforms_.size() < objects_.end())
        movedTransforms_ = Buffer<AffineD>::filled(*device_, objects_.end(), 0);
    Buffer<ObjectId> targets(*device_, ids.size());
    const Affine* const baked = bakedTransforms();
    bvh::Instance* const instances = trees_.movableInstances();

    std::vector<ObjectId> lastOnly(ids.begin(), ids.end());
    ++lastBatch_;
    for (size_t i = ids.size(); i-- > 0;) {
        if (std::exchange(objects_[ids[i]].batch, lastBatch_) == lastBatch_) lastOnly[i] = ObjectId::None;
    }
    targets.upload(lastOnly);
    launch(*device_, "scene/move", ids.size(),
           MoveObjects{targets.data(), transforms, baked, movedTransforms_.data(), objectRecords_.writableData(),
                       instances});
    changes_.any = true;
}

void Geometry::readBack() {
    readBackTransforms();
    meshes_.forEach([&](MeshId id, const MeshEntry&) { readBackPoints(meshes_[id]); });
}

void Geometry::readBackPoints(MeshEntry& entry) {
    if (!entry.pointsOnDevice) return;
    entry.mesh.points = download(*device_, points_.data() + entry.points.first, entry.points.count);
    entry.bounds = entry.mesh.bounds();
    entry.pointsOnDevice = false;
}

void Geometry::readBackTransforms() {
    if (lastBatch_ == 0) return;
    const std::vector<AffineD> moved = movedTransforms_.download();
    lastBatch_ = 0;
    objects_.forEach([&](ObjectId id, const ObjectEntry&) {
        if (std::exchange(objects_[id].batch, 0) != 0) setTransform(id, moved[indexOf(id)]);
    });
}

}  // namespace rayloom
