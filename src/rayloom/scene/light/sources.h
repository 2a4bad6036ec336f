// Everything that gives light but the environments. Sources are numbered: the analytic lights by their ids, and then
// the triangles of the emissive objects.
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

struct SourcesView {
    /// Black where there is no light.
    std::span<const LightRecord> analytic;
    /// The ids of the lights that are not in the tree, having no place.
    std::span<const uint32_t> distant;
    std::span<const GlowingTriangle> triangles;
    /// By object id, where its run of `triangles` starts. The last entry only marks the end.
    std::span<const uint32_t> firstTriangleOf;
    /// Has no nodes if no source but the distant ones gives light.
    LightTreeView tree;
    /// Over the analytic lights that a ray can hit.
    bvh::BoxTreeView hittable;

    RAYLOOM_HD uint32_t count() const { return static_cast<uint32_t>(analytic.size() + triangles.size()); }
    RAYLOOM_HD bool isAnalytic(uint32_t source) const { return source < analytic.size(); }
    RAYLOOM_HD const GlowingTriangle& triangle(uint32_t source) const { return triangles[source - analytic.size()]; }

    /// `kNone` if that triangle is not a source.
    RAYLOOM_HD uint32_t sourceOf(ObjectId object, uint32_t triangle) const {
        if (size_t{indexOf(object)} + 1 >= firstTriangleOf.size()) return kNone;
        const uint32_t index = firstTriangleOf[indexOf(object)] + triangle;
        return index < firstTriangleOf[indexOf(object) + 1] ? static_cast<uint32_t>(analytic.size()) + index : kNone;
    }

    /// The number that one of these sources has among those of another time, or `kNone`.
    RAYLOOM_HD uint32_t numberIn(const SourcesView& other, uint32_t source) const {
        if (isAnalytic(source)) return other.isAnalytic(source) ? source : kNone;
        return other.sourceOf(triangle(source).object, triangle(source).triangle);
    }
};

/// The sources as of one commit. They never change, and sampling them roughly needs nothing else of the scene.
class Sources {
public:
    static constexpr size_t kMostSources = size_t{1} << 28;

    Sources() = default;
    /// `lights` is by id, and `firstTriangleOf` as in the view. The scene's own lights are not read.
    Sources(Device& device, const FlatScene& scene, std::span<const FlatLight> lights,
            std::span<const uint32_t> firstTriangleOf);

    SourcesView view() const;
    /// Those that are not black, and have an area.
    size_t litTriangleCount() const { return litTriangleCount_; }
    size_t bytes() const;

private:
    Buffer<LightRecord> analytic_;
    Buffer<uint32_t> distant_;
    Buffer<GlowingTriangle> triangles_;
    Buffer<uint32_t> firstTriangleOf_;
    size_t litTriangleCount_ = 0;
    LightTree tree_;
    bvh::BoxTree hittable_;
};

}  // namespace rayloom
