// Pictures against closed forms.
#include "rayloom/scene/geometry/shapes.h"
#include "support/pictures.h"

namespace rayloom::test {
namespace {

class Rendering : public WithPictures {
protected:
    Vec3 mean(const Camera& camera, uint32_t bounces = RenderSettings::kUnlimitedBounces) {
        Vec3d sum{};
        for (const Vec4 pixel : picture(camera, {.width = 16, .height = 16, .bounces = bounces}, 256))
            sum += pixel.xyz().as<double>();
        return (sum / 256.0).as<float>();
    }

    /// Of a white Lambert plane z = 0, at the origin: pi times its radiance.
    float irradiance(uint32_t bounces = 1) {
        addObject(scene(), makeSquare(100), AffineD::identity(), look({kWhiteLambert}));
        const float radiance = mean(Camera::lookingAt({}, {0, 0.05F, 0.1F}, 0.5F, 1), bounces).y;
        clearScene();
        return kPi * radiance;
    }

    /// From a light that faces the plane from a height of 2.
    float irradianceFrom(Light light) {
        light.transform = AffineD::translating({0, 0, 2}) * light.transform;
        scene().lights().add(light);
        return irradiance();
    }

    /// From a rectangle of radiance 1 that is centred above the point.
    static float rectIrradiance(float halfWidth, float halfHeight, float height) {
        const auto term = [&](float a, float b) {
            return a / std::hypot(a, height) * std::atan(b / std::hypot(a, height));
        };
        return 2 * (term(halfWidth, halfHeight) + term(halfHeight, halfWidth));
    }

    /// A little of everything. The last ball is a cut-out, or else thin-walled and clear.
    void addRoom(bool withCutOut = true) {
        Random random(30);
        addObject(scene(), makeCube(), AffineD::scaling(Vec3d::all(4)), look({{.diffuse = {0.8F, 0.6F, 0.4F}}}));
        for (const SurfaceInputs& inputs :
             {SurfaceInputs{.roughness = 0.1F, .opacity = 0}, SurfaceInputs{.metallic = 1},
              SurfaceInputs{.emissive = {3, 2, 1}},
              SurfaceInputs{.clearcoat = withCutOut ? 0.0F : 1.0F, .opacity = withCutOut ? 0.5F : 0, .ior = 1}}) {
            addObject(scene(), makeSphere(3), randomTransform(random, 1.5F), look({inputs}));
        }
        scene().lights().add(
            {.kind = LightKind::Rect, .transform = AffineD::translating({0, 0, 3.9}), .emission = {9, 9, 9}});
    }

    const Camera sphereFiller = Camera::lookingAt({}, {0, 0, 10}, 8, 1);
    const Camera roomCamera = Camera::lookingAt({}, {1, 1, 3.5F}, 70, 1);
};
ON_EACH_DEVICE(Rendering);

#define EXPECT_WITHIN_1_PERCENT(actual, expected) EXPECT_NEAR((actual) / (expected), 1, 0.01)

TEST_P(Rendering, AWhiteSurfaceVanishesInAWhiteFurnace) {
    std::vector<SurfaceInputs> surfaces{kWhiteLambert,
                                        {.diffuse = {1, 1, 1}, .clearcoat = 1, .clearcoatRoughness = 0.3F},
                                        {.roughness = 0, .opacity = 0}};
    for (const float roughness : {0.0F, 0.25F, 0.6F, 1.0F}) {
        for (const float metallic : {0.0F, 0.5F, 1.0F})
            surfaces.push_back({.diffuse = {1, 1, 1}, .metallic = metallic, .roughness = roughness});
    }
    for (const SurfaceInputs& inputs : surfaces) {
        clearScene();
        scene().lights().addEnvironment({});
        // Coarse, so that its shading normals are far from the true ones.
        addObject(scene(), makeSphere(inputs.opacity < 1 ? 20 : 3), AffineD::identity(), look({inputs}));
        EXPECT_TRUE(isNear(mean(sphereFiller), {1, 1, 1}, 0.01))
            << "roughness " << inputs.roughness << ", metallic " << inputs.metallic << ", opacity " << inputs.opacity;
    }
}

TEST_P(Rendering, AThinWallThatLetsLightThroughVanishesInAWhiteFurnace) {
    scene().lights().addEnvironment({});
    addObject(scene(), makeSquare(9), AffineD::rotating({0, 1, 0}, 1), look({{.diffuse = {1, 1, 1}, .opacity = 0.3F}}));
    EXPECT_TRUE(isNear(mean(sphereFiller), {1, 1, 1}, 0.01));
}

TEST_P(Rendering, AnEmissiveRoomSumsItsBouncesAsAGeometricSeries) {
    addObject(scene(), makeCube(), AffineD::identity(),
              look({{.diffuse = {0.25F, 0.5F, 0.8F}, .emissive = {1, 1, 1}, .ior = 1}}));
    const Camera inside = Camera::lookingAt({1, 0, 0}, {}, 90, 1);
    EXPECT_TRUE(isNear(mean(inside) * Vec3{0.75F, 0.5F, 0.2F}, {1, 1, 1}, 0.01));
    EXPECT_TRUE(isNear(mean(inside, 1), {1.25F, 1.5F, 1.8F}, 0.01));
}

TEST_P(Rendering, AGlassSlabPassesWhatFresnelSays) {
    addObject(scene(), makeCube(), AffineD::scaling({5, 5, 0.1}), look({{.roughness = 0, .opacity = 0}}));
    scene().lights().add({.kind = LightKind::Rect,
                          .transform = AffineD::translating({0, 0, -1}) * AffineD::rotating({1, 0, 0}, kPi),
                          .width = 9,
                          .height = 9});
    EXPECT_NEAR(mean(sphereFiller).x, 0.96 / 1.04, 0.003);
}

TEST_P(Rendering, PointAndSphereLightsFallOffWithTheSquareOfDistance) {
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Point, .emission = {8, 8, 8}}), 2.0 / 4);
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Sphere, .radius = 1.5F}), kPi * 2.25 / 4);
    for (const float radius : {0.0F, 1e-4F, 1.0F}) {
        const Light normalized{.kind = LightKind::Sphere,
                               .transform = AffineD::scaling(Vec3d::all(1.5)),
                               .normalize = true,
                               .radius = radius};
        EXPECT_WITHIN_1_PERCENT(irradianceFrom(normalized), 0.25 / 4) << radius;
    }
}

TEST_P(Rendering, ADistantLightGivesItsProjectedSolidAngleTimesTheCosine) {
    const AffineD tilt = AffineD::rotating({1, 0, 0}, kPi / 3);
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Distant, .transform = tilt, .angle = 0}), 0.5);
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Distant, .transform = tilt, .normalize = true}), 0.5);
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Distant, .angle = 60}), kPi / 4);
}

TEST_P(Rendering, RectDiskAndCylinderLightsMatchTheirFormFactors) {
    const AffineD stretch = AffineD::scaling({2, 1, 0});
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Rect, .transform = stretch, .width = 3}),
                            rectIrradiance(3, 0.5F, 2));
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Rect, .transform = stretch, .normalize = true}),
                            rectIrradiance(1, 0.5F, 2) / 2);
    EXPECT_EQ(irradianceFrom({.kind = LightKind::Rect, .transform = AffineD::rotating({1, 0, 0}, kPi)}), 0);
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Disk, .radius = 1.5F}), kPi * 2.25 / 6.25);
    // Long enough to count as endless.
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Cylinder, .radius = 1, .length = 40}), kPi / 2);
}

TEST_P(Rendering, AConeCutsALightOffAndSoftensItsRim) {
    const auto at = [&](float offAxisDegrees) {
        return irradianceFrom({.kind = LightKind::Point,
                               .transform = AffineD::rotating({0, 1, 0}, offAxisDegrees * kPi / 180),
                               .emission = {16, 16, 16},
                               .shaping = {.coneAngle = 40, .coneSoftness = 0.5F}});
    };
    EXPECT_WITHIN_1_PERCENT(at(15), 1);
    EXPECT_WITHIN_1_PERCENT(at(30), 0.5);
    EXPECT_EQ(at(45), 0);
}

TEST_P(Rendering, AnEmissiveMeshLightsLikeARect) {
    addObject(scene(), makeSquare(), AffineD::translating({0, 0, 2}) * AffineD::scaling({3, 0.5, 1}),
              look({{.diffuse = {}, .emissive = {2, 2, 2}, .ior = 1}}));
    EXPECT_WITHIN_1_PERCENT(irradiance(), 2 * rectIrradiance(3, 0.5F, 2));
}

TEST_P(Rendering, ADomeWithASmallBrightPatchIsSampledByImportance) {
    // The cap within 1/64 turn of the pole, which is turned to face the plane. By the BSDF alone, the error would be
    // 4%.
    std::vector<float> texels(size_t{8} * 512);
    std::fill(texels.end() - 8L * 16, texels.end(), 100.0F);
    scene().lights().addEnvironment(
        {.transform = AffineD::rotating({1, 0, 0}, kPi / 2), .texture = addTexture(8, 512, texels)});
    EXPECT_WITHIN_1_PERCENT(irradiance(), 100 * kPi * square(std::sin(kPi / 32)));
}

TEST_P(Rendering, LightsOfAllKindsAddUp) {
    scene().lights().addEnvironment({.radiance = {0.1F, 0.1F, 0.1F}});
    scene().lights().add({.kind = LightKind::Distant, .emission = {0.5F, 0.5F, 0.5F}, .angle = 0});
    scene().lights().add(
        {.kind = LightKind::Point, .transform = AffineD::translating({0, 0, 1}), .emission = {2, 2, 2}});
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Disk, .radius = 2}), 0.1 * kPi + 0.5 + 0.5 + kPi / 2);
}

TEST_P(Rendering, ThousandsOfLightsAndEmissiveTrianglesAddUp) {
    Random random(31);
    double expected = 0;
    for (int i = 0; i < 3000; ++i) {
        const Vec3 place = random.point(20);
        const float strength = std::exp2(random.between(-4, 4));
        const Light lamp{.kind = i % 2 == 0 ? LightKind::Point : LightKind::Sphere,
                         .transform = AffineD::translating(place.as<double>()),
                         .emission = Vec3::all(strength),
                         .normalize = true,
                         .radius = 0.01F};
        scene().lights().add(lamp);
        expected += strength / 4 * max(0.0F, place.z) / std::pow(length(place), 3);
    }
    // Above all the lamps, so that it shadows none.
    Mesh ceiling = makeTerrain(random, 100);
    for (Vec3& point : ceiling.points) point = {30 * point.x, 30 * point.y, 25};
    addObject(scene(), ceiling, AffineD::identity(), look({{.diffuse = {}, .emissive = {2, 2, 2}, .ior = 1}}));
    EXPECT_WITHIN_1_PERCENT(irradiance(), expected + 2 * rectIrradiance(30, 30, 25));
}

TEST_P(Rendering, ATexturedEmitterLightsByItsMeanThoughLittleOfItIsLit) {
    // A stripe that is too thin for the light tree's guess to find.
    std::vector<float> texels(64);
    texels[20] = 64;
    Material material{{.diffuse = {}, .ior = 1}};
    material.setMap(Input::Emissive, {.texture = addTexture(64, 1, texels)});
    Mesh square = makeSquare();
    square.attributes.push_back({"st", Interpolation::Point, 2, {0, 0, 1, 0, 1, 1, 0, 1}});
    addObject(scene(), square, AffineD::translating({0, 0, 20}), look(material));
    EXPECT_NEAR(irradiance() / rectIrradiance(1, 1, 20), 1, 0.1);
}

TEST_P(Rendering, AHundredThousandSamplesLoseNoPrecision) {
    const Vec3 radiance{0.1F, 1e-7F, 12345.678F};
    scene().lights().addEnvironment({.radiance = radiance});
    EXPECT_EQ(picture(sphereFiller, {.width = 2, .height = 2}, 100'000).back().xyz(), radiance);
}

TEST_P(Rendering, ANoiseLimitStopsWhereTheTrueErrorIsAboutThat) {
    addObject(scene(), makeCube(), AffineD::scaling(Vec3d::all(4)), look({{.diffuse = {0.7F, 0.7F, 0.7F}}}));
    addObject(scene(), makeCube(), AffineD::scaling(Vec3d::all(0.5)));
    scene().lights().add(
        {.kind = LightKind::Rect, .transform = AffineD::translating({0, 0, 3.9}), .width = 3, .height = 3});
    const std::vector<Vec4> reference = picture(roomCamera, {.width = 24, .height = 24, .bounces = 3, .seed = 1}, 2048);
    for (const RenderMode mode : {RenderMode::Path, RenderMode::Restir}) {
        FrameRenderer renderer(scene());
        renderer.setView(roomCamera, {.width = 24, .height = 24, .bounces = 3, .mode = mode});
        const StopRule rule{.noise = 0.05};
        while (renderer.progress(rule) < 1) renderer.advance(rule);
        double error = 0;
        const std::span<const Vec4> pixels = renderer.read<Vec4>(Aov::Color);
        for (size_t i = 0; i < pixels.size(); ++i) error += square(pixels[i].y / reference[i].y - 1) / (24 * 24);
        EXPECT_LE(renderer.noise().value(), rule.noise);
        EXPECT_NEAR(std::sqrt(error), 0.045, 0.015) << renderer.sampleCount();
        EXPECT_EQ(renderer.stats().spoiledSamples, 0);
    }
}

TEST_P(Rendering, EveryRayIsCounted) {
    addObject(scene(), makeCube(), AffineD::identity(), look({kWhiteLambert}));
    scene().lights().add({.kind = LightKind::Point});
    scene().commit();
    for (const uint32_t queuedRays : {0, 1, 12}) {
        FrameRenderer renderer(scene());
        renderer.setView(Camera::lookingAt({1, 0, 0}, {}, 90, 1),
                         {.width = 8, .height = 8, .bounces = 2, .queuedRays = queuedRays});
        renderer.renderTo(4);
        // From the camera, two bounces, and two shadow rays.
        EXPECT_EQ(renderer.stats().rays, 8 * 8 * 4 * 5) << queuedRays;
    }
}

TEST_P(Rendering, ACutOutLetsItsShareOfLightThroughToItsShadow) {
    for (const auto& [material, share] :
         {std::pair{Material{.inputs = {.opacity = 0.25F}, .opacityMode = OpacityMode::Presence}, 0.75F},
          std::pair{Material{.inputs = {.opacity = 0.4F}, .opacityThreshold = 0.5F}, 1.0F},
          std::pair{Material{.inputs = {.opacity = 0.5F}, .opacityThreshold = 0.5F}, 0.0F}}) {
        addObject(scene(), makeSquare(), AffineD::translating({0, 0, 1}), look(material));
        EXPECT_NEAR(irradianceFrom({.kind = LightKind::Distant, .angle = 0}), share, 0.01);
    }
}

TEST_P(Rendering, SunAndPointLightsShineThroughClearThinWalls) {
    const auto addThinWalls = [&] {
        for (const double height : {0.5, 1.5}) {
            addObject(scene(), makeSquare(100), AffineD::translating({0, 0, height}),
                      look({{.roughness = 0, .clearcoat = 1, .opacity = 0}}));
        }
    };
    // Head on, the coat and the base of each pane both reflect 4%.
    const float share = square(square(0.96F));
    addThinWalls();
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Distant, .normalize = true}), share);
    addThinWalls();
    EXPECT_WITHIN_1_PERCENT(irradianceFrom({.kind = LightKind::Point, .emission = {16, 16, 16}}), share);
}

TEST_P(Rendering, LightsThatPathsAlsoFindCountOnceThroughThinWalls) {
    // An index of 1 reflects nothing, and the coat keeps the thin-walled surfaces from being cut-outs.
    const auto throughThinWalls = [&] {
        for (const double height : {0.5, 1.5}) {
            addObject(scene(), makeSquare(100), AffineD::translating({0, 0, height}),
                      look({{.clearcoat = 1, .opacity = 0, .ior = 1}}));
        }
        return irradiance(3);
    };
    const AffineD above = AffineD::translating({0, 0, 2});
    scene().lights().add({.kind = LightKind::Rect, .transform = above, .width = 6, .height = 4});
    EXPECT_WITHIN_1_PERCENT(throughThinWalls(), rectIrradiance(3, 2, 2));
    addObject(scene(), makeSquare(), above * AffineD::scaling({3, 2, 1}),
              look({{.diffuse = {}, .emissive = {1, 1, 1}, .ior = 1}}));
    EXPECT_WITHIN_1_PERCENT(throughThinWalls(), rectIrradiance(3, 2, 2));
    scene().lights().addEnvironment({});
    EXPECT_WITHIN_1_PERCENT(throughThinWalls(), kPi);
}

TEST_P(Rendering, NothingShadowsItselfAtAnyScaleOrDistance) {
    for (const auto& [scale, distance] : {std::pair{1e-4, 0.0}, std::pair{1e6, 0.0}, std::pair{1.0, 1e4}}) {
        clearScene();
        const AffineD place = AffineD::translating(Vec3d::all(distance)) *
                              AffineD::rotating(normalize(Vec3d{1, 2, 3}), 0.4) * AffineD::scaling(Vec3d::all(scale));
        addObject(scene(), makeCube(), place, look({kWhiteLambert}));
        scene().lights().add({.kind = LightKind::Distant, .transform = place, .emission = Vec3::all(kPi), .angle = 0});
        Camera camera = sphereFiller;
        camera.toWorld = place.as<float>() * camera.toWorld;
        for (const Vec4 pixel : picture(camera, {.width = 32, .height = 32}, 4))
            ASSERT_NEAR(pixel.x, 1, 1e-3) << scale << " at " << distance;
    }
}

TEST_P(Rendering, AMirroredCubeKeepsItsNormalsOutward) {
    addObject(scene(), makeCube(), AffineD::scaling({-1, 1, 1}));
    scene().commit();
    FrameRenderer renderer(scene());
    for (const Vec3 side : {Vec3{1, 0, 0}, Vec3{-1, 0, 0}, Vec3{0, 0, 1}}) {
        renderer.setView(Camera::lookingAt({}, side * 5.0F, 1, 1), {.width = 1, .height = 1});
        EXPECT_TRUE(isNear(renderer.read<Vec3>(Aov::Normal).front(), side, 1e-6));
    }
}

TEST_P(Rendering, MipLevelsKeepATexturesMean) {
    std::vector<float> checks(size_t{301} * 301);
    for (size_t i = 0; i < checks.size(); ++i) checks[i] = i % 2 == 0 ? 0.8F : 0.2F;
    Material material{kWhiteLambert};
    material.setMap(Input::Diffuse,
                    {.texture = addTexture(301, 301, checks), .wrapS = Wrap::Black, .wrapT = Wrap::Black});
    Mesh square = makeSquare();
    square.attributes.push_back({"st", Interpolation::Point, 2, {0, 0, 1, 0, 1, 1, 0, 1}});
    addObject(scene(), square, AffineD::identity(), look(material));
    scene().lights().add({.kind = LightKind::Distant, .emission = Vec3::all(kPi), .angle = 0});
    // With one sample a pixel, only a filtered level can be this even.
    for (const Vec4 pixel : picture(Camera::lookingAt({}, {0, 0, 1}, 89, 1), {.width = 8, .height = 8}, 1))
        EXPECT_NEAR(pixel.x, 0.5, 0.01);
}

TEST_P(Rendering, QueuesAndWholePathsGiveTheSamePicture) {
    // The two round differently. Partial opacity hashes the bits of a hit, and long paths magnify them, so there are
    // neither.
    addRoom(false);
    RenderSettings settings{.width = 48, .height = 48, .bounces = 4, .queuedRays = 0};
    const std::vector<Vec4> whole = picture(roomCamera, settings, 4);
    for (const uint32_t queuedRays : {2, 5}) {
        settings.queuedRays = queuedRays;
        const std::vector<Vec4> queued = picture(roomCamera, settings, 4);
        size_t differing = 0;
        double difference = 0;
        double total = 0;
        for (size_t i = 0; i < whole.size(); ++i) {
            differing += isNear(queued[i].xyz(), whole[i].xyz(), 1e-2 * maxComponent(whole[i].xyz())) ? 0 : 1;
            difference += average(abs(queued[i].xyz() - whole[i].xyz()));
            total += average(whole[i].xyz());
        }
        // Rounding still takes a rare path past an edge.
        EXPECT_LE(differing, whole.size() / 200) << queuedRays;
        EXPECT_LT(difference / total, 1e-3) << queuedRays;
    }
}

TEST_P(Rendering, SamplesAccumulateTheSameInAnyStepsUntilSomethingChanges) {
    addRoom();
    const RenderSettings settings{.width = 300, .height = 250, .bounces = 4};
    const std::vector<Vec4> atOnce = picture(roomCamera, settings, 3);
    FrameRenderer renderer(scene());
    renderer.setView(roomCamera, settings);
    renderer.renderTo(1);
    scene().commit();
    renderer.renderTo(3);
    EXPECT_TRUE(std::ranges::equal(renderer.read<Vec4>(Aov::Color), atOnce));
    EXPECT_FALSE(picture(roomCamera, {.width = 300, .height = 250, .bounces = 4, .seed = 1}, 3) == atOnce);

    geometry().setTransform(ObjectId{1}, AffineD::identity());
    scene().commit();
    EXPECT_EQ(renderer.sampleCount(), 0);
}

}  // namespace
}  // namespace rayloom::test
