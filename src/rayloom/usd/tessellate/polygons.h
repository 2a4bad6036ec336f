// A mesh on its way from USD's polygons to triangles.
#pragma once

#include <numeric>

#include "rayloom/device/host_memory.h"
#include "rayloom/scene/geometry/mesh.h"
#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// Every index in it is in range.
struct Polygons {
    std::vector<Vec3> points;
    VtIntArray sizes;
    VtIntArray corners;
    /// For each polygon. One whose `face` is `kNone` is a hole. Uniform primvars go by `face`.
    std::vector<TriangleSource> sources;
    std::vector<Primvar> primvars;

    /// Throws unless every index is in range.
    void check() const;
    /// Where each polygon's corners start, and then where the last one's end.
    HostVector<uint32_t> starts() const {
        HostVector<uint32_t> result(sizes.size() + 1);
        std::inclusive_scan(sizes.cbegin(), sizes.cend(), result.begin() + 1, std::plus(), 0U);
        return result;
    }
    std::span<const int> cornersOf(size_t polygon, std::span<const uint32_t> starts) const {
        return {corners.cdata() + starts[polygon], corners.cdata() + starts[polygon + 1]};
    }
};

/// Adds normals that average the polygons around each point. With `keepEdges`, not across sharp turns.
void addSmoothNormals(Polygons& polygons, bool keepEdges);

/// Concave polygons come out right, unless `areConvex` says that there are none. `reverse` turns the winding round.
Mesh triangulate(Polygons polygons, bool reverse, bool areConvex);

/// Perpendicular to a polygon, and twice as long as its area. Zero if a point is not finite.
Vec3d polygonNormal(std::span<const Vec3> points, std::span<const int> corners);

}  // namespace rayloom::usd
