#include "subject.h"

#include "night_scenes.h"
#include "shapes.h"

namespace rayloom::bench {
namespace {

void makeTorus(Subject& subject, size_t triangles) {
    const auto rows = max(2U, static_cast<uint32_t>(std::sqrt(triangles / 4)));
    Mesh mesh;
    addGrid(mesh, 2 * rows, rows, [](float u, float v) {
        const Vec2 major = onCircle(u);
        const Vec2 minor = onCircle(v) * (0.42F + 0.04F * onCircle(31 * u).x * onCircle(17 * v).y +
                                          0.004F * onCircle(293 * u).x * onCircle(151 * v).x);
        return Vec3{major.x * (1 + minor.x), minor.y, major.y * (1 + minor.x)};
    });
    subject.scene->geometry().addObject({.mesh = subject.scene->geometry().addMesh(std::move(mesh))});
    subject.camera = Camera::lookingAt({0, -0.2F, 0}, {0, 1.3F, 1.9F}, 40, kAspect);
}

/// A trunk, and a crown of loose leaves.
Mesh makeTree(Random& random) {
    Mesh mesh;
    addGrid(mesh, 8, 6, [](float u, float v) {
        return Vec3{onCircle(u).x * (0.2F - 0.15F * v), 5 * v, onCircle(u).y * (0.2F - 0.15F * v)};
    });
    for (int leaf = 0; leaf < 1000; ++leaf) {
        const Vec3 center =
            Vec3{0, 4.5F, 0} + random.direction() * Vec3{1.8F, 2.4F, 1.8F} * std::cbrt(random.between(0, 1));
        const Frame frame = Frame::around(random.direction());
        addGrid(mesh, 1, 1, [&](float u, float v) { return center + frame.toWorld({0.3F * u, 0.18F * v, 0}); });
    }
    return mesh;
}

void makeForest(Subject& subject, size_t trees) {
    Geometry& geometry = subject.scene->geometry();
    Random random;
    std::array<MeshId, 8> kinds{};
    for (MeshId& kind : kinds) kind = geometry.addMesh(makeTree(random));
    // Crowns are 3.6 wide and stand 2.5 apart, so each overlaps several.
    const float half = 1.25F * std::sqrt(static_cast<float>(trees));
    for (size_t tree = 0; tree < trees; ++tree) {
        const AffineD place = AffineD::translating({random.between(-half, half), 0, random.between(-half, half)});
        const AffineD turn = AffineD::rotating({0, 1, 0}, random.between(0, 2 * kPi));
        geometry.addObject({.mesh = kinds[tree % kinds.size()],
                            .transform = place * turn * AffineD::scaling(Vec3d::all(random.between(0.7F, 1.3F)))});
    }
    Mesh ground;
    addGrid(ground, 16, 16, [&](float u, float v) { return Vec3{mix(-half, half, u), 0, mix(half, -half, v)}; });
    geometry.addObject({.mesh = geometry.addMesh(std::move(ground))});
    subject.camera = Camera::lookingAt({0, 0, -60}, {0, 35, 0}, 45, kAspect);
}

void makeRocks(Subject& subject, size_t count) {
    Geometry& geometry = subject.scene->geometry();
    Random random;
    const float half = 1.3F * std::cbrt(static_cast<float>(count));
    for (size_t rock = 0; rock < count; ++rock) {
        const Vec3 ripple = random.direction() * 5.0F;
        const Vec3 size{random.between(0.5F, 1), random.between(0.5F, 1), random.between(0.5F, 1)};
        Mesh mesh;
        addGrid(mesh, 25, 20, [&](float u, float v) {
            const Vec2 latitude = onCircle(v / 2);
            const Vec3 unit{onCircle(u).x * latitude.y, latitude.x, onCircle(u).y * latitude.y};
            return unit * size * (1 + 0.2F * std::sin(dot(unit, ripple)));
        });
        const AffineD place = AffineD::translating(
            {random.between(-half, half), random.between(-half, half), random.between(-half, half)});
        geometry.addObject({.mesh = geometry.addMesh(std::move(mesh)),
                            .transform = place * AffineD::rotating(random.direction().as<double>(), 1)});
    }
    subject.camera = Camera::lookingAt({}, Vec3{0.5F, 0.4F, 1.7F} * half, 45, kAspect);
}

void makeCloth(Subject& subject, size_t triangles) {
    const auto atTime = [side = max(2U, static_cast<uint32_t>(std::sqrt(triangles / 2)))](float time) {
        Mesh mesh;
        addGrid(mesh, side, side, [&](float u, float v) {
            const Vec2 fold = onCircle(7 * u + 0.4F * onCircle(2 * v + time).x + time);
            return Vec3{2 * u - 1 + 0.06F * fold.x, 0.12F * fold.y + 0.1F * onCircle(1.5F * v - time).y, 1 - 2 * v};
        });
        return mesh;
    };
    Geometry& geometry = subject.scene->geometry();
    const MeshId mesh = geometry.addMesh(atTime(0));
    geometry.addObject({.mesh = mesh});
    subject.deform = [atTime, mesh, &geometry, time = 0.0F]() mutable {
        geometry.setPoints(mesh, atTime(time += 0.1F).points);
    };
    subject.camera = Camera::lookingAt({0, 0, 0.1F}, {0, 0.9F, 0.9F}, 40, kAspect);
}

Subject loadFile(const std::filesystem::path& file, const std::string& device) {
    const auto stage = std::make_shared<usd::Stage>(file);
    stage->options().device = device;
    // As in the peers, so that every engine traces the same camera rays.
    stage->options().visibleLights = true;
    stage->setView({});
    stage->render(std::array{Aov::Depth});
    // The vertical field of view is kept.
    Camera camera = stage->aim();
    const float middle = (camera.windowMin.x + camera.windowMax.x) / 2;
    const float halfWidth = (camera.windowMax.y - camera.windowMin.y) / 2 * kAspect;
    camera.windowMin.x = middle - halfWidth;
    camera.windowMax.x = middle + halfWidth;
    return {file.stem().string(), &stage->scene(), camera, {}, stage};
}

}  // namespace

Subject loadSubject(const std::string& argument, const std::string& device) {
    struct Generator {
        void (*make)(Subject&, size_t);
        size_t size;
    };
    const std::map<std::string, Generator> generators{
        {"torus", {makeTorus, 50'000'000}}, {"forest", {makeForest, 1'000'000}}, {"rocks", {makeRocks, 10'000}},
        {"cloth", {makeCloth, 2'000'000}},  {"street", {makeStreet, 10'000}},    {"neon", {makeNeon, 1'000'000}}};
    const size_t colon = argument.find(':');
    const auto generator = generators.find(argument.substr(0, colon));
    if (generator == generators.end()) return loadFile(argument, device);

    const size_t size =
        colon == std::string::npos ? generator->second.size : std::strtoull(argument.c_str() + colon + 1, nullptr, 10);
    if (size == 0 || size > bvh::kMaxIndex) throw Error("'{}' needs a size from 1 to {}", argument, bvh::kMaxIndex);
    const auto scene = std::make_shared<SceneStore>(openDevice(device));
    Subject subject{.name = argument, .scene = scene.get(), .owner = scene};
    generator->second.make(subject, size);
    scene->commit();
    return subject;
}

}  // namespace rayloom::bench
