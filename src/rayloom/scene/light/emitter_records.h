// Everything that gives light but the environments. Emitters are numbered: the analytic lights by their ids, then
// the triangles of the emissive objects, and then the emissive objects that are spheres.
#pragma once

#include "rayloom/bvh/traverse/stackless.h"
#include "rayloom/scene/light/light_record.h"

namespace rayloom {

/// In the world. It emits on both sides.
struct alignas(64) EmissiveTriangle {
    Vec3 corner;
    ObjectId object;
    Vec3 edge1;
    uint32_t triangle;
    Vec3 edge2;
    /// See `TriangleShape`.
    float rayOffset;
    /// If it `varies` over the triangle, a guess that is not black.
    Vec3 radiance;
    bool varies;
};
static_assert(sizeof(EmissiveTriangle) == 64);

/// An emissive object whose mesh `isSphere`.
struct alignas(64) EmissiveSphere {
    Affine toWorld, toLocal;
    /// Unless it `isUniform`, a guess that is not black.
    Vec3 radiance;
    ObjectId object;
    /// In its own space. A shadow ray that ends this far from the centre cannot hit the mesh.
    float outerRadius;
    /// The area that it shows from a side, roughly.
    float projectedArea;
    /// Opaque, and of one radiance all over.
    bool isUniform;
};
static_assert(sizeof(EmissiveSphere) == 128);

/// Where an object's emitters start, among those of each kind.
struct alignas(8) EmitterOffsets {
    uint32_t triangle = 0;
    uint32_t sphere = 0;
};

struct EmittersView {
    /// Black where there is no light.
    std::span<const LightRecord> analytic;
    /// The ids of the lights that are not in the tree, having no place.
    std::span<const uint32_t> distant;
    std::span<const EmissiveTriangle> triangles;
    std::span<const EmissiveSphere> spheres;
    /// By object id. The last entry only marks the end.
    std::span<const EmitterOffsets> offsets;
    /// Has no nodes if no emitter but the distant ones gives light.
    LightTreeView tree;
    /// Over the analytic lights that a ray can hit.
    bvh::BoxTreeView hittable;

    RAYLOOM_HD uint32_t firstSphere() const { return static_cast<uint32_t>(analytic.size() + triangles.size()); }
    RAYLOOM_HD uint32_t count() const { return firstSphere() + static_cast<uint32_t>(spheres.size()); }
    RAYLOOM_HD bool isSphere(uint32_t emitter) const { return emitter - firstSphere() < spheres.size(); }
    RAYLOOM_HD const EmissiveSphere& sphere(uint32_t emitter) const { return spheres[emitter - firstSphere()]; }
    RAYLOOM_HD bool isAnalytic(uint32_t emitter) const { return emitter < analytic.size(); }
    RAYLOOM_HD const EmissiveTriangle& triangle(uint32_t emitter) const { return triangles[emitter - analytic.size()]; }

    /// `kNone` if that triangle is not an emitter.
    RAYLOOM_HD uint32_t emitterOf(ObjectId object, uint32_t triangle) const {
        if (size_t{indexOf(object)} + 1 >= offsets.size()) return kNone;
        const EmitterOffsets first = offsets[indexOf(object)];
        const EmitterOffsets end = offsets[indexOf(object) + 1];
        if (first.sphere < end.sphere) return firstSphere() + first.sphere;
        const uint32_t index = first.triangle + triangle;
        return index < end.triangle ? static_cast<uint32_t>(analytic.size()) + index : kNone;
    }

    /// The number that one of these emitters has among those of another time, or `kNone`.
    RAYLOOM_HD uint32_t numberIn(const EmittersView& other, uint32_t emitter) const {
        if (isAnalytic(emitter)) return other.isAnalytic(emitter) ? emitter : kNone;
        const uint32_t found = isSphere(emitter)
                                   ? other.emitterOf(sphere(emitter).object, 0)
                                   : other.emitterOf(triangle(emitter).object, triangle(emitter).triangle);
        return other.isSphere(found) == isSphere(emitter) ? found : kNone;
    }
};

/// Everything that gives light, as kernels read it.
struct LightsView {
    EmittersView emitters;
    std::span<const EnvironmentRecord> environments;
};

}  // namespace rayloom
