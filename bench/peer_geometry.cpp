#include "peer_geometry.h"

namespace rayloom::bench {
namespace {

void append(Mesh& to, const Mesh& from, const Affine& transform) {
    const Triangle offset = Triangle::all(static_cast<uint32_t>(to.points.size()));
    for (const Vec3 point : from.points)
        to.points.push_back(transform.as<double>().point(point.as<double>()).as<float>());
    for (uint32_t i = 0; i < from.triangleCount(); ++i) to.triangles.push_back(from.triangle(i) + offset);
}

bool needsInstances(const Geometry::Counts& counts) {
    constexpr size_t kMostCopiedTriangles = 20'000'000;
    return counts.instancedTriangles > counts.triangles + kMostCopiedTriangles;
}

}  // namespace

PeerGeometry::PeerGeometry(const SceneStore& scene) : isInstanced(needsInstances(scene.geometry().counts())) {
    if (!isInstanced) {
        meshes.emplace_back();
        instances.push_back({Affine::identity(), 0});
    }
    std::map<MeshId, uint32_t> numbers;
    scene.geometry().forEachObject([&](ObjectId id, const Object& object) {
        const Mesh& mesh = scene.geometry().mesh(object.mesh);
        objects_.push_back(id);
        if (isInstanced) {
            const auto [number, isNew] = numbers.try_emplace(object.mesh, meshes.size());
            if (isNew) append(meshes.emplace_back(), mesh, Affine::identity());
            instances.push_back({object.transform.as<float>(), number->second});
        } else {
            firstTriangles_.push_back(meshes.front().triangleCount());
            append(meshes.front(), mesh, object.transform.as<float>());
        }
    });
    for (Mesh& mesh : meshes) mesh.points.emplace_back();
}

Hit PeerGeometry::translate(float t, Vec2 uv, uint32_t instance, uint32_t triangle) const {
    if (triangle == kNone) return {};
    if (isInstanced) return {t, uv, objects_[instance], triangle};
    const auto object = std::ranges::upper_bound(firstTriangles_, triangle) - firstTriangles_.begin() - 1;
    return {t, uv, objects_[object], triangle - firstTriangles_[object]};
}

}  // namespace rayloom::bench
