#include "rayloom/scene/geometry/shapes.h"

#include <algorithm>
#include <map>

namespace rayloom {

Mesh makeSphere(int levels) {
    Mesh mesh{.points = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
              .triangles = {{0, 1, 2}, {1, 3, 2}, {3, 4, 2}, {4, 0, 2}, {1, 0, 5}, {3, 1, 5}, {4, 3, 5}, {0, 4, 5}}};
    for (int level = 0; level < levels; ++level) {
        std::map<std::pair<uint32_t, uint32_t>, uint32_t> midpoints;
        const auto between = [&](uint32_t a, uint32_t b) {
            const auto [found, isNew] = midpoints.try_emplace(std::minmax(a, b), mesh.points.size());
            if (isNew) mesh.points.push_back(normalize(mesh.points[a] + mesh.points[b]));
            return found->second;
        };
        std::vector<Triangle> finer;
        for (const Triangle t : mesh.triangles) {
            const Triangle middle{between(t.x, t.y), between(t.y, t.z), between(t.z, t.x)};
            finer.insert(finer.end(),
                         {middle, {t.x, middle.x, middle.z}, {t.y, middle.y, middle.x}, {t.z, middle.z, middle.y}});
        }
        mesh.triangles = std::move(finer);
    }
    Attribute normals{"normals", Interpolation::Point, 3, {}};
    for (const Vec3 point : mesh.points) normals.values.insert(normals.values.end(), {point.x, point.y, point.z});
    mesh.attributes.push_back(std::move(normals));
    return mesh;
}

}  // namespace rayloom
