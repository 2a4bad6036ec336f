#include "night_scenes.h"

#include "rayloom/scene/geometry/shapes.h"
#include "shapes.h"

namespace rayloom::bench {
namespace {

/// Not marked as a sphere: these scenes measure the sampling of many emissive triangles.
Mesh makeBall() {
    Mesh ball = makeSphere(5);
    ball.isSphere = false;
    return ball;
}

class Builder {
public:
    explicit Builder(SceneStore& scene, size_t lights = 0)
        : scene_(scene),
          lightsLeft_(lights),
          cube_(scene.geometry().addMesh(makeCube())),
          ball_(scene.geometry().addMesh(makeBall())) {}

    BindingId look(const SurfaceInputs& inputs) {
        return scene_.materials().addBinding({.materials = {scene_.materials().add({inputs})}});
    }
    BindingId paint(float roughness) {
        return look({.diffuse = tint(0.5F) * random.between(0.3F, 0.7F), .roughness = roughness});
    }
    /// `depth` is how far from white it can be.
    Vec3 tint(float depth) {
        return {random.between(1 - depth, 1), random.between(1 - depth, 1), random.between(1 - depth, 1)};
    }

    void box(Vec3 center, Vec3 size, BindingId binding) { place(cube_, center, size, binding); }
    void ball(Vec3 center, float radius, BindingId binding) { place(ball_, center, Vec3::all(radius), binding); }

    /// Does nothing once there are enough.
    void light(Light light, Vec3 position, Vec3 facing = {0, -1, 0}) {
        if (!needsLights()) return;
        --lightsLeft_;
        const Vec3 across = normalizeOr(cross(facing, {0, 1, 0}), {1, 0, 0});
        light.transform = Affine::fromColumns(across, cross(across, facing), -facing, position).as<double>();
        scene_.lights().add(light);
    }
    bool needsLights() const { return lightsLeft_ > 0; }

    Random random;

private:
    static Mesh makeCube() {
        Mesh mesh;
        for (const Vec3 normal : {Vec3{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}})
            addGrid(mesh, 1, 1,
                    [&](float u, float v) { return Frame::around(normal).toWorld({u - 0.5F, v - 0.5F, 0.5F}); });
        return mesh;
    }

    void place(MeshId mesh, Vec3 center, Vec3 size, BindingId binding) {
        scene_.geometry().addObject(
            {mesh, (Affine::translating(center) * Affine::scaling(size)).as<double>(), binding});
    }

    SceneStore& scene_;
    size_t lightsLeft_;
    MeshId cube_, ball_;
};

/// In metres. The street runs along -Z.
constexpr float kFrontage = 12;
constexpr float kHalfStreet = 8;

/// `side` is -1 or 1.
void addHouse(Builder& builder, float side, float z) {
    Random& random = builder.random;
    const auto floors = static_cast<int>(random.between(5, 12));
    const float height = 4 + 3 * static_cast<float>(floors);
    const float front = kHalfStreet + random.between(0, 1.5F);
    const Vec3 outward{-side, 0, 0};
    const auto at = [&](float out, float y, float along) { return Vec3{side * (front - out), y, z + along}; };
    const BindingId wall = builder.paint(0.9F);
    const BindingId pane = builder.look({.diffuse = Vec3::all(0.02F), .roughness = 0.3F});
    builder.box(at(-6, height / 2, 0), {12, height, kFrontage}, wall);
    for (int floor = 0; floor < floors; ++floor) {
        const float y = 5.5F + 3 * static_cast<float>(floor);
        builder.box(at(0.15F, y - 1, 0), {0.3F, 0.15F, kFrontage}, wall);
        for (const float along : {-5.0F, -3.0F, -1.0F, 1.0F, 3.0F, 5.0F}) {
            builder.box(at(0, y, along), {0.04F, 1.4F, 1}, pane);
            if (random.between(0, 1) < 0.1F) builder.box(at(0.5F, y - 0.9F, along), {1, 0.3F, 1.8F}, wall);
            if (random.between(0, 1) < 0.4F) continue;
            const Vec3 glow = Vec3{1, 0.75F, 0.5F} * builder.tint(0.3F) * std::exp2(random.between(-2, 2));
            builder.light({.kind = LightKind::Rect, .emission = glow, .height = 1.4F}, at(0.03F, y, along), outward);
        }
    }
    for (const float along : {-4.0F, 0.0F, 4.0F}) {
        builder.box(at(0.8F, 3, along), {1.6F, 0.08F, 3.4F}, builder.paint(0.8F));
        builder.light({.kind = LightKind::Rect, .emission = builder.tint(1) * 5.0F, .width = 2.4F, .height = 0.5F},
                      at(0.05F, 3.7F, along), outward);
        builder.light(
            {.kind = LightKind::Cylinder, .emission = builder.tint(0.6F) * 12.0F, .radius = 0.03F, .length = 1.2F},
            at(0.4F, 2.85F, along), outward);
    }
}

void addKerbside(Builder& builder, float side, float z) {
    Random& random = builder.random;
    const BindingId iron = builder.look({.diffuse = Vec3::all(0.3F), .metallic = 1});
    builder.box({side * 5.5F, 3, z}, {0.12F, 6, 0.12F}, iron);
    builder.box({side * 5, 6, z}, {1.2F, 0.1F, 0.45F}, iron);
    builder.light({.kind = LightKind::Disk,
                   .emission = {400, 280, 140},
                   .radius = 0.2F,
                   .shaping = {.coneAngle = 65, .coneSoftness = 0.4F}},
                  {side * 4.7F, 5.93F, z});

    const BindingId leaves = builder.look({.diffuse = {0.15F, 0.35F, 0.1F}, .roughness = 0.7F});
    builder.box({side * 6, 1.75F, z + 6}, {0.25F, 3.5F, 0.25F}, builder.paint(1));
    for (int clump = 0; clump < 40; ++clump)
        builder.ball(Vec3{side * 6, 4.3F, z + 6} + random.direction() * random.between(0.3F, 1.3F), 0.3F, leaves);

    const BindingId car = builder.paint(0.35F);
    const float parked = z + random.between(-3, 3);
    builder.box({side * 4, 0.6F, parked}, {1.7F, 0.7F, 4.2F}, car);
    builder.box({side * 4, 1.2F, parked}, {1.5F, 0.5F, 2.2F}, car);
}

void addStringOfBulbs(Builder& builder, float z) {
    constexpr int kBulbs = 24;
    for (int bulb = 0; bulb < kBulbs; ++bulb) {
        const float across = (2 * static_cast<float>(bulb) + 1) / kBulbs - 1;
        builder.light({.kind = LightKind::Sphere, .emission = builder.tint(0.8F) * 15.0F, .radius = 0.06F},
                      {across * kHalfStreet, 7 + 1.5F * square(across), z + 2 * across});
    }
}

}  // namespace

void makeStreet(Subject& subject, size_t lights) {
    Builder builder(*subject.scene, lights);
    const BindingId road = builder.look({.diffuse = Vec3::all(0.12F), .roughness = 0.45F});
    const BindingId pavement = builder.look({.diffuse = Vec3::all(0.35F), .roughness = 0.8F});
    for (int block = -1; builder.needsLights(); ++block) {
        const float z = -kFrontage * static_cast<float>(block);
        builder.box({0, -0.5F, z}, {10, 1, kFrontage}, road);
        for (const float side : {-1.0F, 1.0F}) {
            builder.box({side * 7.5F, -0.35F, z}, {5, 1, kFrontage}, pavement);
            addKerbside(builder, side, z);
            addHouse(builder, side, z);
        }
        addStringOfBulbs(builder, z);
    }
    subject.camera = Camera::lookingAt({2, 3.5F, -20}, {-1, 1.7F, 4}, 55, kAspect);
}

void makeNeon(Subject& subject, size_t triangles) {
    constexpr uint32_t kQuadsACoil = 500;
    constexpr float kSpacing = 3;
    Builder builder(*subject.scene);
    Random& random = builder.random;
    const size_t coils = divideUp<size_t>(triangles, 2 * kQuadsACoil);
    const auto side = static_cast<size_t>(std::ceil(std::sqrt(coils)));
    const float width = kSpacing * static_cast<float>(side + 1);
    builder.box({width / 2, -0.5F, width / 2}, {2 * width, 1, 2 * width}, builder.paint(0.5F));
    builder.box({width / 2, 5.5F, width / 2}, {2 * width, 1, 2 * width}, builder.paint(0.9F));
    for (size_t coil = 0; coil < coils; ++coil) {
        const size_t row = coil / side;
        const Vec3 foot = Vec3{static_cast<float>(coil % side), 0, static_cast<float>(row)} * kSpacing;
        if (random.between(0, 1) < 0.3F)
            builder.box(foot + Vec3{1.5F, 2.5F, 1.5F}, {0.6F, 5, 0.6F}, builder.paint(0.7F));
        const Frame frame = Frame::around(random.direction());
        const Vec3 center = foot + Vec3{0, random.between(2.5F, 4), 0};
        Mesh ribbon;
        addGrid(ribbon, kQuadsACoil, 1, [&](float u, float v) {
            const Vec2 ring = onCircle(4 * u) * 0.4F;
            return center + frame.toWorld({ring.x, ring.y, u - 0.5F + 0.04F * v});
        });
        const Vec3 glow = builder.tint(1) * std::exp2(random.between(-1, 3));
        Geometry& geometry = subject.scene->geometry();
        geometry.addObject({.mesh = geometry.addMesh(std::move(ribbon)), .binding = builder.look({.emissive = glow})});
    }
    const float middle = kSpacing * std::floor(static_cast<float>(side) / 2);
    subject.camera = Camera::lookingAt({width / 2 + 9, 1, 0}, {middle, 1.7F, middle}, 55, kAspect);
}

}  // namespace rayloom::bench
