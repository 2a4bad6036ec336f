// Which rays see a light, and emissive spheres as single lights.
#include <thread>

#include "rayloom/device/interruption.h"
#include "rayloom/scene/geometry/shapes.h"
#include "support/pictures.h"

namespace rayloom::test {
namespace {

constexpr std::array kModes{RenderMode::Path, RenderMode::Restir, RenderMode::Preview};
constexpr SurfaceInputs kUnitEmission{.diffuse = {}, .emissive = {1, 1, 1}, .ior = 1};

class Emission : public WithPictures {
protected:
    float mean(const Camera& camera, RenderMode mode, uint32_t bounces, uint32_t samples = 256) {
        double sum = 0;
        // A long history keeps each pixel's point for so long that the mean would be noisy.
        const RenderSettings settings{
            .width = 16, .height = 16, .bounces = bounces, .mode = mode, .reuse = {.history = 2}};
        for (const Vec4 pixel : picture(camera, settings, samples)) sum += pixel.y;
        return static_cast<float>(sum / 256);
    }

    /// Of a white Lambert plane z = 0, at the origin.
    float irradiance(RenderMode mode, uint32_t samples = 256) {
        return kPi * mean(Camera::lookingAt({}, {0, 0.025F, 0.05F}, 30, 1), mode, 1, samples);
    }

    void startWithFloor() {
        clearScene();
        addObject(scene(), makeSquare(100), AffineD::identity(), look({kWhiteLambert}));
    }

    const Camera fromAbove = Camera::lookingAt({}, {0, 0, 10}, 1, 1);
};
ON_EACH_DEVICE(Emission);

TEST_P(Emission, ALightThatTheCameraDoesNotSeeShowsInMirrorsAndSolidGlassButNotThroughThinWalls) {
    const AffineD below = AffineD::translating({0, 0, -3}) * AffineD::rotating({1, 0, 0}, kPi);
    for (const RenderMode mode : kModes) {
        const auto seen = [&](Light light, const Mesh& between, const Material& material) {
            clearScene();
            light.cameraVisible = false;
            scene().lights().add(light);
            addObject(scene(), between, AffineD::identity(), look(material));
            return mean(fromAbove, mode, 8, 16);
        };
        const Material glass{{.roughness = 0, .opacity = 0}};
        for (const LightKind kind : {LightKind::Rect, LightKind::Sphere, LightKind::Distant}) {
            const Light light{.kind = kind, .transform = below, .angle = 20};
            EXPECT_EQ(seen(light, {}, glass), 0);
            EXPECT_EQ(seen(light, makeSquare(), glass), 0);
            EXPECT_EQ(seen(light, makeSquare(), {.inputs = {.opacity = 0}, .opacityThreshold = 0.5F}), 0);
            EXPECT_NEAR(seen(light, makeCube(), glass), 0.92, 0.02);
        }
        const Light behindCamera{.kind = LightKind::Rect, .transform = AffineD::translating({0, 0, 11})};
        EXPECT_NEAR(seen(behindCamera, makeSquare(), {{.diffuse = {1, 1, 1}, .metallic = 1, .roughness = 0}}), 1, 0.02);
    }
}

TEST(Icosphere, IsClosedAndWithinATenthOfAPercentOfTheSphere) {
    const Mesh sphere = makeSphere(16);
    ASSERT_EQ(sphere.triangleCount(), 20 * 16 * 16);
    EXPECT_EQ(sphere.points.size(), sphere.triangleCount() / 2 + 2);
    double area = 0;
    for (uint32_t i = 0; i < sphere.triangleCount(); ++i) {
        const Vec3d corner = sphere.points[sphere.triangles[i].x].as<double>();
        ASSERT_NEAR(length(corner), 1, 1e-3);
        ASSERT_NEAR(dot(corner, normalize(sphere.areaVector(i))), 1, 1e-3);
        area += length(sphere.areaVector(i));
    }
    EXPECT_NEAR(area, 4 * kPi, 0.01);
}

TEST_P(Emission, AnEmissiveSphereIsOneLightThatGivesItsSolidAngle) {
    for (const RenderMode mode : kModes) {
        for (const auto& [frequency, radius] : {std::pair{5, 1e-3}, std::pair{5, 0.5}, std::pair{16, 1.9}}) {
            startWithFloor();
            addObject(scene(), makeSphere(frequency),
                      AffineD::translating({0, 0, 2}) * AffineD::scaling(Vec3d::all(radius)), look({kUnitEmission}));
            // A preview adds a guess at bounced light, which close to a large light is far off.
            if (mode == RenderMode::Preview && radius > 1) continue;
            EXPECT_NEAR(irradiance(mode, 64) / (kPi * square(radius / 2)), 1, mode == RenderMode::Preview ? 0.2 : 0.01)
                << radius;
            EXPECT_EQ(scene().lights().emissiveSphereCount(), 1);
            EXPECT_EQ(scene().lights().emissiveTriangleCount(), 0);
        }
    }
}

TEST_P(Emission, AnEmissiveSphereLightsAsItsTrianglesDoWhenShearedPaintedSeeThroughOrSeenFromInside) {
    Mesh painted = makeSphere(8);
    painted.attributes.push_back({"glow", Interpolation::Point, 1, {}});
    for (const Vec3 point : painted.points) painted.attributes.back().values.push_back(1 + point.z);
    Material mapped{kUnitEmission};
    mapped.setMap(Input::Emissive, {.attribute = attributeName("glow")});
    Material veil{.inputs = kUnitEmission, .opacityMode = OpacityMode::Presence};
    veil.inputs.opacity = 0.5F;
    const AffineD sheared = AffineD::fromColumns({-1.5, 0, 0.3}, {0.4, 0.7, 0}, {0, 0.2, 0.5}, {0.5, 0, 2});
    for (const AffineD& transform : {sheared, AffineD::scaling({3, 4, 5})}) {
        for (const Material& material : {Material{kUnitEmission}, mapped, veil}) {
            const auto lit = [&](bool isSphere, RenderMode mode) {
                startWithFloor();
                painted.isSphere = isSphere;
                addObject(scene(), painted, transform, look(material));
                return irradiance(mode);
            };
            const float expected = lit(false, RenderMode::Path);
            EXPECT_NEAR(lit(true, RenderMode::Path) / expected, 1, 0.015);
            EXPECT_NEAR(lit(true, RenderMode::Restir) / expected, 1, 0.03);
        }
    }
}

TEST_P(Emission, EachInstanceOfASphereHasItsOwnEmission) {
    startWithFloor();
    Material material{kUnitEmission};
    material.setMap(Input::Emissive, {.attribute = attributeName("glow")});
    const BindingId binding =
        scene().materials().addBinding({.materials = {scene().materials().add(material)},
                                        .attributes = {{"glow", Interpolation::Instance, 1, {0, 10, 300}}}});
    const MeshId mesh = geometry().addMesh(makeSphere(5));
    for (uint32_t i = 0; i < 3; ++i)
        geometry().addObject({mesh, AffineD::translating({6.0 * i - 6, 0, 8}), binding, i});
    EXPECT_NEAR(irradiance(RenderMode::Path, 16) / (kPi * (10.0 / 64 + 300 * 0.8 / 100)), 1, 0.01);
    EXPECT_EQ(scene().lights().emissiveSphereCount(), 2);
}

TEST_P(Emission, AnEmissiveSphereLightsEachWorldFromItsOwnPlace) {
    startWithFloor();
    const ObjectId ball = addObject(scene(), makeSphere(5), AffineD::translating({0, 0, 50}), look({kUnitEmission}));
    geometry().expectUnseenMoves(geometry().meshOf(ball));
    // In the last world it is not there.
    const Buffer<Affine> places(device(),
                                std::array{Affine::translating({0, 0, 10}),
                                           Affine::translating({0, 0, 40}) * Affine::scaling({2, 2, 2}), Affine{}});
    scene().worlds().reset(3);
    scene().worlds().setTransforms(std::array{indexOf(ball)}, {{places.data()}});
    scene().commit();

    const Camera camera = Camera::lookingAt({}, {0, 0.025F, 0.05F}, 30, 1);
    const Buffer<Affine> poses(device(), std::vector(3, camera.toWorld));
    const Buffer<uint32_t> worlds(device(), std::array{0U, 1U, 2U});
    for (const RenderMode mode : {RenderMode::Path, RenderMode::Preview}) {
        FrameRenderer renderer(scene());
        renderer.setView(camera, {.width = 1, .height = 1, .bounces = 1, .mode = mode},
                         {3, poses.data(), worlds.data()});
        renderer.renderTo(256);
        const std::span<const Vec4> pixels = renderer.read<Vec4>(Aov::Color);
        const float tolerance = mode == RenderMode::Preview ? 0.2F : 0.01F;
        EXPECT_NEAR(pixels[0].y * 100, 1, tolerance);
        EXPECT_NEAR(pixels[1].y * 400, 1, tolerance);
        EXPECT_EQ(pixels[2].y, 0);
    }
}

TEST_P(Emission, APictureStaysFiniteUnderAnyExposure) {
    addObject(scene(), makeSquare(0.05F), AffineD::identity(), look({{.emissive = {1e20F, 1, 0}}}));
    for (const RenderMode mode : kModes) {
        for (const float exposure : {1e30F, kInfinity, kNan}) {
            Camera camera = fromAbove;
            camera.exposure = exposure;
            for (const Vec4 pixel : picture(camera, {.width = 4, .height = 4, .mode = mode, .supersampling = 2}, 1))
                ASSERT_TRUE(isFinite(pixel.xyz())) << exposure;
        }
    }
}

TEST(Interruption, EndsAPreviewAndLeavesTheRendererUsable) {
    SceneStore scene(openDevice("cpu"));
    scene.lights().addEnvironment({});
    scene.commit();
    FrameRenderer renderer(scene);
    renderer.setView({}, {.width = 64, .height = 64, .mode = RenderMode::Preview});
    {
        const InterruptionScope scope([] { throw Error("interrupted"); });
        std::this_thread::sleep_for(std::chrono::milliseconds(110));
        EXPECT_THROW(renderer.read<Vec4>(Aov::Color), Error);
    }
    EXPECT_EQ(renderer.read<Vec4>(Aov::Color).back().x, 1);
}

}  // namespace
}  // namespace rayloom::test
