#include "support/scenes.h"

#include <tbb/parallel_for.h>

#include "rayloom/bvh/traverse/queries.h"

namespace rayloom::test {
namespace {

using Corners = std::array<Vec3d, 3>;

Corners cornersOf(const Geometry& geometry, const Object& object, uint32_t triangle) {
    const Mesh& mesh = geometry.mesh(object.mesh);
    const auto corner = [&](int which) {
        return object.transform.point(mesh.points[mesh.triangle(triangle)[which]].as<double>());
    };
    return {corner(0), corner(1), corner(2)};
}

/// The nearest t at which the ray is inside a triangle by more than rounding could explain.
double nearestSureHit(std::span<const Corners> triangles, const Ray& ray) {
    const Vec3d origin = ray.origin.as<double>();
    const Vec3d direction = ray.direction.as<double>();
    double nearest = kInfinity;
    for (const auto& [a, b, c] : triangles) {
        const double facing = dot(cross(b - a, c - a), direction);
        const double t = dot(cross(b - a, c - a), a - origin) / facing;
        if (!(t > ray.tMin && t < nearest)) continue;
        const double rounding = 1e-5 * (length(origin) + length(a) + length(b) + length(c));
        const auto clears = [&](Vec3d from, Vec3d to) {
            const Vec3d outward = cross(to - from, direction) * std::copysign(1.0, facing);
            return dot(outward, from - origin) > rounding * length(outward);
        };
        const double slack = rounding * length(cross(b - a, c - a)) / std::fabs(facing);
        if (clears(a, b) && clears(b, c) && clears(c, a) && t - slack > ray.tMin && t + slack < ray.tMax)
            nearest = min(nearest, t + slack);
    }
    return nearest;
}

/// Whether the point that the hit names is where it says that it is along the ray.
bool liesOnRay(const Geometry& geometry, const Hit& hit, const Ray& ray) {
    const auto [a, b, c] = cornersOf(geometry, geometry.object(hit.object), hit.triangle);
    const Vec3d named = a + (b - a) * hit.uv.x + (c - a) * hit.uv.y;
    const Vec3d reached = ray.origin.as<double>() + ray.direction.as<double>() * hit.t;
    const bool inside =
        min(hit.uv.x, hit.uv.y) >= -1e-6F && hit.uv.x + hit.uv.y <= 1 + 1e-6F && hit.t >= ray.tMin && hit.t <= ray.tMax;
    return inside &&
           length(named - reached) <= 1e-5 * (length(ray.origin.as<double>()) + length(a) + length(b) + length(c));
}

}  // namespace

Mesh makeCube() {
    return {
        .points = {{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {1, 1, 1}},
        .triangles = {{0, 2, 3},
                      {0, 3, 1},
                      {4, 5, 7},
                      {4, 7, 6},
                      {0, 1, 5},
                      {0, 5, 4},
                      {2, 6, 7},
                      {2, 7, 3},
                      {0, 4, 6},
                      {0, 6, 2},
                      {1, 3, 7},
                      {1, 7, 5}}};
}

Mesh makeSquare(float half) {
    return {.points = {{-half, -half, 0}, {half, -half, 0}, {half, half, 0}, {-half, half, 0}},
            .triangles = {{0, 1, 2}, {0, 2, 3}}};
}

Mesh makeSoup(Random& random, size_t triangles, float size) {
    Mesh mesh{.indexed = false};
    for (size_t triangle = 0; triangle < triangles; ++triangle) {
        const Vec3 center = random.point();
        for (int corner = 0; corner < 3; ++corner) mesh.points.push_back(center + random.point(size));
    }
    return mesh;
}

Mesh makeTerrain(Random& random, uint32_t side) {
    Mesh mesh;
    const float cell = 2.0F / static_cast<float>(side);
    for (uint32_t y = 0; y <= side; ++y) {
        for (uint32_t x = 0; x <= side; ++x) {
            mesh.points.push_back(
                {static_cast<float>(x) * cell - 1, static_cast<float>(y) * cell - 1, random.between(-cell, cell)});
            const uint32_t corner = y * (side + 1) + x;
            if (x == side || y == side) continue;
            mesh.triangles.push_back(
                bvh::MeshSource::rotated({corner, corner + 1, corner + side + 2}, random.below(3)));
            mesh.triangles.push_back(
                bvh::MeshSource::rotated({corner, corner + side + 2, corner + side + 1}, random.below(3)));
        }
    }
    for (size_t swaps = 0; swaps < mesh.triangles.size() / 4; ++swaps) {
        const uint32_t first = random.below(mesh.triangles.size());
        std::swap(mesh.triangles[first], mesh.triangles[random.below(mesh.triangles.size())]);
    }
    return mesh;
}

AffineD randomTransform(Random& random, float reach) {
    const Vec3d scale{random.between(0.4F, 1.5F) * (random.below(4) == 0 ? -1 : 1), random.between(0.4F, 1.5F),
                      random.between(0.4F, 1.5F)};
    const Vec3d axis = random.direction().as<double>();
    const AffineD turn = AffineD::rotating(normalize(axis), random.between(0, 2 * kPi));
    return AffineD::translating(random.point(reach).as<double>()) * turn * AffineD::scaling(scale);
}

std::vector<Ray> randomRays(Random& random, size_t count, float reach) {
    std::vector<Ray> rays(count);
    for (Ray& ray : rays) {
        ray.origin = random.point(2 * reach);
        ray.direction = random.point(reach) - ray.origin;
        if (random.below(4) == 0) ray.tMin = random.between(0, 1);
        if (random.below(4) == 0) ray.tMax = random.between(0.5F, 2);
    }
    return rays;
}

ObjectId addObject(SceneStore& scene, Mesh mesh, const AffineD& transform, BindingId binding) {
    return scene.geometry().addObject({scene.geometry().addMesh(std::move(mesh)), transform, binding});
}

std::vector<Hit> intersect(SceneStore& scene, std::span<const Ray> rays) {
    scene.commit();
    const Buffer<Hit> hits(scene.device(), rays.size());
    bvh::intersect(scene.device(), scene.flat().bvh, Buffer<Ray>(scene.device(), rays).span(), hits.span());
    return hits.download();
}

std::vector<uint8_t> occluded(SceneStore& scene, std::span<const Ray> rays) {
    scene.commit();
    const Buffer<uint8_t> results(scene.device(), rays.size());
    bvh::occluded(scene.device(), scene.flat().bvh, Buffer<Ray>(scene.device(), rays).span(), results.span());
    return results.download();
}

::testing::AssertionResult matchesBruteForce(SceneStore& scene, std::span<const Ray> rays) {
    const std::vector<Hit> hits = intersect(scene, rays);
    const std::vector<uint8_t> blocked = occluded(scene, rays);
    std::vector<Corners> triangles;
    scene.geometry().forEachObject([&](ObjectId, const Object& object) {
        for (uint32_t i = 0; i < scene.geometry().mesh(object.mesh).triangleCount(); ++i)
            triangles.push_back(cornersOf(scene.geometry(), object, i));
    });
    std::vector<double> sure(rays.size());
    tbb::parallel_for(size_t{0}, rays.size(), [&](size_t i) { sure[i] = nearestSureHit(triangles, rays[i]); });

    for (size_t i = 0; i < rays.size(); ++i) {
        const auto fail = [&] {
            return ::testing::AssertionFailure() << "ray " << i << ", with t = " << hits[i].t << ": ";
        };
        if (hits[i].t > sure[i]) return fail() << "it passed a triangle at " << sure[i];
        if (hits[i].found() && !liesOnRay(scene.geometry(), hits[i], rays[i]))
            return fail() << "the triangle that it names is not there";
        if (hits[i].found() != (blocked[i] != 0)) return fail() << "the any-hit query disagrees";
    }
    return ::testing::AssertionSuccess();
}

}  // namespace rayloom::test
