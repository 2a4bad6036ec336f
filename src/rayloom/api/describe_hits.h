#pragma once

#include "rayloom/bvh/traverse/query_jobs.h"
#include "rayloom/scene/mesh_point.h"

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
        const MeshPoint point(scene, hit);
        store(i, point.shape(), point.materialId(), point.source().face);
    }

    RAYLOOM_HD void store(uint32_t i, const TriangleShape& shape, MaterialId material, uint32_t face) const {
        positions[i] = shape.position + shared.bvh.origin;
        normals[i] = shape.normal;
        materials[i] = material;
        faces[i] = face;
    }
};

}  // namespace rayloom
