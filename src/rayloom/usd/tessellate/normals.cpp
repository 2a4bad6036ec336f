#include <utility>

#include "rayloom/usd/tessellate/polygons.h"

namespace rayloom::usd {

// Shading turns a normal to the side of its triangle, so the winding does not matter here.
void addSmoothNormals(Polygons& polygons, bool keepEdges) {
    const HostVector<uint32_t> starts = polygons.starts();
    HostVector<Vec3d> faceNormals(polygons.sizes.size());
    forEachIndex(faceNormals.size(),
                 [&](size_t i) { faceNormals[i] = polygonNormal(polygons.points, polygons.cornersOf(i, starts)); });
    const auto forEachCorner = [&](const auto& visit) {
        for (size_t i = 0; i < faceNormals.size(); ++i) {
            for (const int point : polygons.cornersOf(i, starts)) visit(point, faceNormals[i]);
        }
    };

    Primvar normals{"normals", HdInterpolationVertex, 3};
    HostVector<Vec3d> sums;
    if (keepEdges) {
        // Around a point, a polygon joins the first group that faces within 25 degrees of it.
        constexpr double kLeastCosine = 0.906;
        constexpr int kMostGroupsTried = 16;
        normals.interpolation = HdInterpolationFaceVarying;
        std::vector<uint32_t> firstGroup(polygons.points.size(), kNone);
        std::vector<uint32_t> nextGroup;
        forEachCorner([&](int point, Vec3d normal) {
            const auto joins = [&](uint32_t group) {
                return dot(sums[group], normal) >= kLeastCosine * length(sums[group]) * length(normal);
            };
            uint32_t group = firstGroup[point];
            for (int tried = 1; group != kNone && !joins(group); ++tried)
                group = tried < kMostGroupsTried ? nextGroup[group] : kNone;
            if (group == kNone) {
                group = static_cast<uint32_t>(sums.size());
                sums.emplace_back();
                nextGroup.push_back(std::exchange(firstGroup[point], group));
            }
            sums[group] += normal;
            normals.indices.push_back(static_cast<int>(group));
        });
    } else {
        sums.resize(polygons.points.size());
        forEachCorner([&](int point, Vec3d normal) { sums[point] += normal; });
    }

    normals.values.resize(3 * sums.size());
    forEachIndex(sums.size(), [&](size_t i) {
        const Vec3 unit = sums[i] == Vec3d{} ? Vec3{} : normalize(sums[i]).as<float>();
        std::ranges::copy(std::array{unit.x, unit.y, unit.z}, &normals.values[3 * i]);
    });
    polygons.primvars.push_back(std::move(normals));
}

}  // namespace rayloom::usd
