// Everything that gives light but the environments. Sources are numbered: the analytic lights by their ids, then
// the triangles of the emissive objects, and then the emissive objects that are spheres.
#pragma once

#include "rayloom/scene/light/light_record.h"

namespace rayloom {

struct FlatScene;

/// In the world. It glows on both sides.
struct alignas(64) GlowingTriangle {
    Vec3 corner;
    ObjectId object;
    Vec3 edge1;
    uint32_t triangle;
    Vec3 edge2;
    /// See `SurfacePoint::Shape`.
    float clearance;
    /// If it `varies` over the triangle, a guess that is not black.
    Vec3 radiance;
    bool varies;
};
static_assert(sizeof(GlowingTriangle) == 64);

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

/// Where an object's sources start, among those of each kind.
struct alignas(8) EmitterOffsets {
    uint32_t triangle = 0;
    uint32_t sphere = 0;
};

struct SourcesView {
    /// Black where there is no light.
    std::span<const LightRecord> analytic;
    /// The ids of the lights that are not in the tree, having no place.
    std::span<const uint32_t> distant;
    std::span<const GlowingTriangle> triangles;
    std::span<const EmissiveSphere> spheres;
    /// By object id. The last entry only marks the end.
    std::span<const EmitterOffsets> offsets;
    /// Has no nodes if no source but the distant ones gives light.
    LightTreeView tree;
    /// Over the analytic lights that a ray can hit.
    bvh::BoxTreeView hittable;

    RAYLOOM_HD uint32_t firstSphere() const { return static_cast<uint32_t>(analytic.size() + triangles.size()); }
    RAYLOOM_HD uint32_t count() const { return firstSphere() + static_cast<uint32_t>(spheres.size()); }
    RAYLOOM_HD bool isSphere(uint32_t source) const { return source - firstSphere() < spheres.size(); }
    RAYLOOM_HD const EmissiveSphere& sphere(uint32_t source) const { return spheres[source - firstSphere()]; }
    RAYLOOM_HD bool isAnalytic(uint32_t source) const { return source < analytic.size(); }
    RAYLOOM_HD const GlowingTriangle& triangle(uint32_t source) const { return triangles[source - analytic.size()]; }

    /// `kNone` if that triangle is not a source.
    RAYLOOM_HD uint32_t sourceOf(ObjectId object, uint32_t triangle) const {
        if (size_t{indexOf(object)} + 1 >= offsets.size()) return kNone;
        const EmitterOffsets first = offsets[indexOf(object)];
        const EmitterOffsets end = offsets[indexOf(object) + 1];
        if (first.sphere < end.sphere) return firstSphere() + first.sphere;
        const uint32_t index = first.triangle + triangle;
        return index < end.triangle ? static_cast<uint32_t>(analytic.size()) + index : kNone;
    }

    /// The number that one of these sources has among those of another time, or `kNone`.
    RAYLOOM_HD uint32_t numberIn(const SourcesView& other, uint32_t source) const {
        if (isAnalytic(source)) return other.isAnalytic(source) ? source : kNone;
        const uint32_t found = isSphere(source) ? other.sourceOf(sphere(source).object, 0)
                                                : other.sourceOf(triangle(source).object, triangle(source).triangle);
        return other.isSphere(found) == isSphere(source) ? found : kNone;
    }
};

/// The sources as of one commit. They never change, and sampling them roughly needs nothing else of the scene.
class Sources {
public:
    static constexpr size_t kMostSources = size_t{1} << 28;

    Sources() = default;
    /// `lights` is by id, and `offsets` as in the view. The scene's own lights are not read.
    Sources(Device& device, const FlatScene& scene, std::span<const FlatLight> lights,
            std::span<const EmitterOffsets> offsets);

    SourcesView view() const;
    /// Those that are not black, and have an area.
    size_t litTriangleCount() const { return litTriangleCount_; }
    size_t litSphereCount() const { return litSphereCount_; }
    size_t bytes() const;

private:
    Buffer<LightRecord> analytic_;
    Buffer<uint32_t> distant_;
    Buffer<GlowingTriangle> triangles_;
    Buffer<EmissiveSphere> spheres_;
    Buffer<EmitterOffsets> offsets_;
    size_t litTriangleCount_ = 0;
    size_t litSphereCount_ = 0;
    LightTree tree_;
    bvh::BoxTree hittable_;
};

}  // namespace rayloom
