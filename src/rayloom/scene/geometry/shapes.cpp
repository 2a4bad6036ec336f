#include "rayloom/scene/geometry/shapes.h"

#include <map>

namespace rayloom {
namespace {

constexpr uint32_t kCorners = 12;

/// Of an icosahedron with edges of 2: those of three golden rectangles.
Vec3d icosahedronCorner(uint32_t index) {
    const double near = (index & 1) != 0 ? -1 : 1;
    const double far = (index & 2) != 0 ? -std::numbers::phi : std::numbers::phi;
    return std::array{Vec3d{0, near, far}, Vec3d{near, far, 0}, Vec3d{far, 0, near}}[index / 4];
}

std::vector<Triangle> icosahedronFaces() {
    const auto adjacent = [](uint32_t a, uint32_t b) {
        return length(icosahedronCorner(a) - icosahedronCorner(b)) < 3;
    };
    std::vector<Triangle> faces;
    for (uint32_t a = 0; a < kCorners; ++a) {
        for (uint32_t b = a + 1; b < kCorners; ++b) {
            for (uint32_t c = a + 1; c < kCorners; ++c) {
                const bool outward = dot(icosahedronCorner(a), cross(icosahedronCorner(b), icosahedronCorner(c))) > 1;
                if (outward && adjacent(a, b) && adjacent(b, c) && adjacent(c, a)) faces.push_back({a, b, c});
            }
        }
    }
    return faces;
}

}  // namespace

Mesh makeSphere(int frequency) {
    Mesh mesh{.isSphere = true};
    // A point is known by its weights on the icosahedron's corners, so that faces share those on their edges.
    std::map<std::array<int, kCorners>, uint32_t> indices;
    for (const Triangle face : icosahedronFaces()) {
        const auto pointAt = [&](int i, int j) {
            std::array<int, kCorners> weights{};
            weights[face.x] = frequency - i - j;
            weights[face.y] = i;
            weights[face.z] = j;
            const auto [found, isNew] = indices.try_emplace(weights, mesh.points.size());
            if (!isNew) return found->second;
            Vec3d sum{};
            for (const uint32_t corner : {face.x, face.y, face.z}) sum += icosahedronCorner(corner) * weights[corner];
            mesh.points.push_back(normalize(sum).as<float>());
            return found->second;
        };
        for (int i = 0; i < frequency; ++i) {
            for (int j = 0; i + j < frequency; ++j) {
                mesh.triangles.push_back({pointAt(i, j), pointAt(i + 1, j), pointAt(i, j + 1)});
                if (j > 0) mesh.triangles.push_back({pointAt(i, j), pointAt(i + 1, j - 1), pointAt(i + 1, j)});
            }
        }
    }

    double innerRadius = 1;
    for (uint32_t index = 0; index < mesh.triangleCount(); ++index) {
        innerRadius =
            min(innerRadius, dot(normalize(mesh.areaVector(index)), mesh.points[mesh.triangles[index].x].as<double>()));
    }
    Attribute normals{"normals", Interpolation::Point, 3, {}};
    for (Vec3& point : mesh.points) {
        normals.values.insert(normals.values.end(), {point.x, point.y, point.z});
        point = point * static_cast<float>(2 / (1 + innerRadius));
    }
    mesh.attributes.push_back(std::move(normals));
    return mesh;
}

}  // namespace rayloom
