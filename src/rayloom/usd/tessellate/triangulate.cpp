#include "rayloom/usd/tessellate/ear_clipping.h"
#include "rayloom/usd/tessellate/polygons.h"

namespace rayloom::usd {
namespace {

/// `corners` has each triangle's places among the polygons' corners.
Attribute toAttribute(Primvar primvar, const Mesh& mesh, std::span<const Triangle> corners) {
    switch (primvar.interpolation) {
    case HdInterpolationUniform:
        return primvar.gather(Interpolation::Triangle, mesh.triangles.size(),
                              [&](size_t i) { return mesh.sources.empty() ? i : mesh.sources[i].face; });
    case HdInterpolationFaceVarying:
        return primvar.gather(Interpolation::Corner, 3 * corners.size(), [&](size_t i) {
            return std::as_const(primvar.indices)[corners[i / 3][static_cast<int>(i % 3)]];
        });
    case HdInterpolationVarying:
    case HdInterpolationVertex:
        return {primvar.name, Interpolation::Point, primvar.components, std::move(primvar.values)};
    default: return primvar.gather(Interpolation::Constant, 1, [](size_t) { return 0; });
    }
}

}  // namespace

Vec3d polygonNormal(std::span<const Vec3> points, std::span<const int> corners) {
    Vec3d sum{};
    const auto offset = [&](size_t corner) {
        return points[corners[corner]].as<double>() - points[corners[0]].as<double>();
    };
    for (size_t i = 2; i < corners.size(); ++i) sum += cross(offset(i - 1), offset(i));
    return isFinite(sum) ? sum : Vec3d{};
}

Mesh triangulate(Polygons polygons, bool reverse, bool areConvex) {
    Mesh mesh{.points = std::move(polygons.points)};
    const HostVector<uint32_t> starts = polygons.starts();
    HostVector<uint32_t> firstTriangles(starts.size());
    bool oneForOne = true;
    for (uint32_t i = 0; i < polygons.sources.size(); ++i) {
        const TriangleSource source = polygons.sources[i];
        const uint32_t count = source.face == kNone ? 0 : max(starts[i + 1] - starts[i], 2U) - 2;
        oneForOne &= count == 0 || (count == 1 && source.face == firstTriangles[i] && source.subset == 0);
        firstTriangles[i + 1] = firstTriangles[i] + count;
    }
    mesh.triangles.resize(firstTriangles.back());
    mesh.sources.resize(oneForOne ? 0 : mesh.triangles.size());
    const bool needsPlaces =
        std::ranges::count(polygons.primvars, HdInterpolationFaceVarying, &Primvar::interpolation) > 0;
    HostVector<Triangle> places(needsPlaces ? mesh.triangles.size() : 0);

    forEachIndex(polygons.sources.size(), [&](size_t polygon) {
        const std::span<const int> corners = polygons.cornersOf(polygon, starts);
        uint32_t next = firstTriangles[polygon];
        const auto emit = [&](Triangle t) {
            if (reverse) std::swap(t.y, t.z);
            if (needsPlaces) places[next] = t + Triangle::all(starts[polygon]);
            if (!oneForOne) mesh.sources[next] = polygons.sources[polygon];
            mesh.triangles[next++] = Vector3<int>{corners[t.x], corners[t.y], corners[t.z]}.as<uint32_t>();
        };
        if (next == firstTriangles[polygon + 1]) return;
        // A face splits from its first corner unless it must not, so that a mesh keeps its triangles as it deforms.
        if (areConvex || isFan(mesh.points, corners)) {
            for (uint32_t i = 2; i < corners.size(); ++i) emit({0, i - 1, i});
        } else {
            std::ranges::for_each(clipEars(mesh.points, corners), emit);
        }
    });
    for (Primvar& primvar : polygons.primvars) mesh.attributes.push_back(toAttribute(std::move(primvar), mesh, places));
    return mesh;
}

}  // namespace rayloom::usd
