// A mesh on its way from USD's polygons to triangles.
#pragma once

#include <pxr/imaging/pxOsd/meshTopology.h>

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

inline constexpr double kMostRefinedFaces = 50e6;
inline double refinedFaces(size_t corners, int levels) {
    return static_cast<double>(corners) * std::pow(4.0, levels - 1);
}

/// Refines uniformly, by the scheme and tags of `topology`. Throws if OpenSubdiv refuses, or past the limit on size.
Polygons subdivide(const Polygons& coarse, const PxOsdMeshTopology& topology, int levels);

/// Adds normals that average the polygons around each point. With `keepEdges`, not across sharp turns.
void addSmoothNormals(Polygons& polygons, bool keepEdges);

/// Concave polygons come out right. `reverse` turns the winding round.
Mesh triangulate(Polygons polygons, bool reverse);

/// Perpendicular to a polygon, and twice as long as its area. Zero if a point is not finite.
Vec3d polygonNormal(std::span<const Vec3> points, std::span<const int> corners);

}  // namespace rayloom::usd
