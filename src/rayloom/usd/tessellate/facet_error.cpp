#include <pxr/imaging/pxOsd/tokens.h>

#include "rayloom/usd/tessellate/subdivide.h"

namespace rayloom::usd {
namespace {

struct VertexRing {
    Vec3d normal{};
    uint32_t faces = 0;
    /// The sums of the points that follow this one in its faces, less those that precede it, and of their squares.
    /// Shared edges cancel, which leaves the two neighbours along a boundary without a search for edges.
    int64_t difference = 0;
    uint64_t squares = 0;
};

/// A curve that leaves a chord at an angle sags by a quarter of the chord times that angle.
constexpr double kSag = 0.25;

double boundaryError(const Polygons& cage, size_t point, const VertexRing& around) {
    if (around.difference == 0) return 0;
    const int64_t sum = static_cast<int64_t>(around.squares) / around.difference;
    const auto next = static_cast<size_t>((sum + around.difference) / 2);
    const auto previous = static_cast<size_t>((sum - around.difference) / 2);
    if (max(next, previous) >= cage.points.size()) return 0;
    const Vec3d chord = (cage.points[next] - cage.points[previous]).as<double>();
    return kSag * length(cross((cage.points[point] - cage.points[previous]).as<double>(), chord)) / length(chord);
}

}  // namespace

double facetError(const Polygons& cage, const PxOsdMeshTopology& topology) {
    const HostVector<uint32_t> starts = cage.starts();
    const bool isBilinear = topology.GetScheme() == PxOsdOpenSubdivTokens->bilinear;
    std::vector<VertexRing> around(isBilinear ? 0 : cage.points.size());
    std::vector<Vec3d> faceNormals(cage.sizes.size());
    forEachIndex(faceNormals.size(), [&](size_t face) {
        const Vec3d normal = polygonNormal(cage.points, cage.cornersOf(face, starts));
        faceNormals[face] = normal == Vec3d{} ? normal : normalize(normal);
    });
    for (size_t face = 0; face < faceNormals.size() && !isBilinear; ++face) {
        const std::span<const int> corners = cage.cornersOf(face, starts);
        for (size_t i = 0; i < corners.size(); ++i) {
            const int64_t next = corners[i + 1 < corners.size() ? i + 1 : 0];
            const int64_t previous = corners[i > 0 ? i - 1 : corners.size() - 1];
            VertexRing& own = around[corners[i]];
            own = {own.normal + faceNormals[face], own.faces + 1, own.difference + next - previous,
                   own.squares + static_cast<uint64_t>(next * next - previous * previous)};
        }
    }

    double worst = 0;
    const auto note = [&](double error) { worst = std::isfinite(error) ? max(worst, error) : worst; };
    const bool pinsCorners = topology.GetSubdivTags().GetVertexInterpolationRule() != PxOsdOpenSubdivTokens->edgeOnly;
    for (size_t point = 0; point < around.size(); ++point) {
        around[point].normal = normalize(around[point].normal);
        if (around[point].faces > 1 || !pinsCorners) note(boundaryError(cage, point, around[point]));
    }
    for (size_t face = 0; face < faceNormals.size(); ++face) {
        const std::span<const int> corners = cage.cornersOf(face, starts);
        for (size_t i = 0; i < corners.size(); ++i) {
            const Vec3d normal = isBilinear ? faceNormals[face] : around[corners[i]].normal;
            for (const size_t step : {size_t{1}, corners.size() / 2, corners.size() - 1}) {
                const Vec3 chord = cage.points[corners[(i + step) % corners.size()]] - cage.points[corners[i]];
                note((isBilinear ? 2 : 1) * kSag * std::fabs(dot(normal, chord.as<double>())));
            }
        }
    }
    return worst;
}

}  // namespace rayloom::usd
