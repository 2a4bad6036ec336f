// Meshes and objects as kernels read them.
#pragma once

#include <span>

#include "rayloom/math/affine.h"
#include "rayloom/math/range.h"
#include "rayloom/scene/light/links.h"

namespace rayloom {

/// Where a triangle came from.
struct alignas(8) TriangleSource {
    /// The polygon that it is part of.
    uint32_t face;
    /// Which of an object's materials it takes.
    uint32_t subset;
};

struct alignas(16) MeshRecord {
    uint32_t firstPoint;
    /// `kNone` if the mesh is not indexed.
    uint32_t firstTriangle;
    /// `kNone` if it has no `sources`.
    uint32_t firstSource;
    /// For a mesh that `isSphere`, the radius of a ball that holds it.
    float outerRadius;
    Range attributes;
    /// See `Mesh::closedSubsets`. Only worked out for meshes that light can pass through.
    uint32_t closedSubsets;
    /// Changes with the triangles, but not when points move. No two meshes share one.
    uint32_t version;
};
static_assert(sizeof(MeshRecord) == 32);

/// The shading half of an object. `bvh::Instance`, under the same id, has the inverse and the tree's root.
struct alignas(64) ObjectRecord {
    Affine objectToWorld;
    MeshId mesh = MeshId::None;
    BindingId binding;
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

RAYLOOM_HD bool isInvertible(const AffineD& transform) {
    return transform.as<float>().isFinite() && transform.inverse().as<float>().isFinite();
}

/// For an object whose mesh's BLAS has `baked` built into it.
RAYLOOM_HD Affine worldToBlas(const Affine& baked, const AffineD& transform) {
    return (baked.as<double>() * transform.inverse()).as<float>();
}

}  // namespace rayloom
