#pragma once

#include "rayloom/bvh/queries.h"
#include "rayloom/scene/surface.h"

namespace rayloom {

/// Fills in what `HitDetail::Surface` adds.
struct DescribeHits {
    FlatScene shared;
    Column<uint32_t> worldOf;
    bvh::HitBatch hits;
    Vec3* positions;
    Vec3* normals;
    MaterialId* materials;
    uint32_t* faces;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const Hit hit = hits[i];
        if (!hit.found()) return store(i, {.position = Vec3::all(kNan)}, MaterialId::None, kNone);
        const FlatScene scene = shared.inWorld(worldOf[i]);
        const SurfacePoint point(scene, hit);
        store(i, point.shape(), point.materialId(), point.source().face);
    }

    RAYLOOM_HD void store(uint32_t i, const SurfacePoint::Shape& shape, MaterialId material, uint32_t face) const {
        positions[i] = shape.position + shared.trees.origin;
        normals[i] = shape.normal;
        materials[i] = material;
        faces[i] = face;
    }
};

}  // namespace rayloom
