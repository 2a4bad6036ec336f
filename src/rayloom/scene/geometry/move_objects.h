#pragma once

#include "rayloom/bvh/instance.h"
#include "rayloom/scene/geometry/geometry_records.h"

namespace rayloom {

/// Gives `Transformed` objects new transforms.
struct MoveObjects {
    /// `None` where a later entry has the same object.
    const ObjectId* ids;
    const AffineD* transforms;
    const Affine* bakedByMesh;
    AffineD* moved;
    ObjectRecord* objects;
    bvh::Instance* instances;

    RAYLOOM_HD void operator()(uint32_t i) const {
        if (ids[i] == ObjectId::None) return;
        const uint32_t id = indexOf(ids[i]);
        const AffineD transform = transforms[i];
        moved[id] = transform;
        objects[id].objectToWorld = transform.as<float>();
        // With a NaN, its bounds come out empty.
        instances[id].worldToBlas = isInvertible(transform)
                                        ? worldToBlas(bakedByMesh[indexOf(objects[id].mesh)], transform)
                                        : Affine::scaling(Vec3::all(kNan));
    }
};

}  // namespace rayloom
