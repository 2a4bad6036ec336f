#include <utility>

#include "rayloom/hydra/polygons.h"

namespace rayloom::hydra {

// Shading turns a normal to the side of its triangle, so the winding does not matter here.
void addSmoothNormals(Polygons& polygons, bool keepEdges) {
    const std::span<const int> corners(polygons.corners.cdata(), polygons.corners.size());
    std::vector<Vec3d> faceNormalAt;
    faceNormalAt.reserve(corners.size());
    for (const int size : std::as_const(polygons.sizes)) {
        faceNormalAt.insert(faceNormalAt.end(), size,
                            polygonNormal(polygons.points, corners.subspan(faceNormalAt.size(), size)));
    }

    Primvar normals{"normals", HdInterpolationVertex, 3};
    std::vector<Vec3d> sums;
    if (keepEdges) {
        // Around a point, a polygon joins the first group that faces within 25 degrees of it.
        constexpr double kLeastCosine = 0.906;
        constexpr int kMostGroupsTried = 16;
        normals.interpolation = HdInterpolationFaceVarying;
        std::vector<uint32_t> firstGroup(polygons.points.size(), kNone);
        std::vector<uint32_t> nextGroup;
        for (size_t corner = 0; corner < corners.size(); ++corner) {
            const Vec3d normal = faceNormalAt[corner];
            const auto joins = [&](uint32_t group) {
                return dot(sums[group], normal) >= kLeastCosine * length(sums[group]) * length(normal);
            };
            uint32_t group = firstGroup[corners[corner]];
            for (int tried = 1; group != kNone && !joins(group); ++tried)
                group = tried < kMostGroupsTried ? nextGroup[group] : kNone;
            if (group == kNone) {
                group = static_cast<uint32_t>(sums.size());
                sums.emplace_back();
                nextGroup.push_back(std::exchange(firstGroup[corners[corner]], group));
            }
            sums[group] += normal;
            normals.indices.push_back(static_cast<int>(group));
        }
    } else {
        sums.resize(polygons.points.size());
        for (size_t corner = 0; corner < corners.size(); ++corner) sums[corners[corner]] += faceNormalAt[corner];
    }

    normals.values.reserve(3 * sums.size());
    for (const Vec3d sum : sums) {
        const Vec3 unit = sum == Vec3d{} ? Vec3{} : normalize(sum).as<float>();
        normals.values.insert(normals.values.end(), {unit.x, unit.y, unit.z});
    }
    polygons.primvars.push_back(std::move(normals));
}

}  // namespace rayloom::hydra
