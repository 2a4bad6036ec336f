// Chi-square tests: each sampler's directions, or picks, come as often as its density says.
#include <optional>
#include <utility>

#include "rayloom/bvh/traverse/traversal.h"
#include "rayloom/shading/albedo_kernels.h"
#include "rayloom/shading/light_sampler.h"
#include "rayloom/shading/preview_surface.h"
#include "support/scenes.h"

namespace rayloom::test {
namespace {

/// How many deviations Pearson's statistic lies above its mean (Wilson and Hilferty). Rare bins are pooled.
double chiSquareScore(const std::vector<double>& seen, const std::vector<double>& expected) {
    double statistic = 0;
    double freedom = 0;
    double rareSeen = 0;
    double rareExpected = 0;
    for (size_t bin = 0; bin < seen.size(); ++bin) {
        if (expected[bin] < 10) {
            rareSeen += seen[bin];
            rareExpected += expected[bin];
        } else {
            statistic += square(seen[bin] - expected[bin]) / expected[bin];
            ++freedom;
        }
    }
    statistic += square(rareSeen - rareExpected) / max(10.0, rareExpected);
    return (std::cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) / std::sqrt(2 / (9 * freedom));
}

/// A right sampler passes it 99,997 times in 100,000.
constexpr double kMostScore = 4;

/// Over the cone about `axis` that has this `height`. `sample` may give no direction, as often as `density` leaves
/// over.
double directionScore(Vec3 axis, float height, const std::function<std::optional<Vec3>(Random&)>& sample,
                      const std::function<float(Vec3)>& density) {
    constexpr uint32_t kSide = 16;
    constexpr uint32_t kSteps = kSide * 40;
    constexpr uint32_t kSamples = 100'000;
    constexpr size_t kElsewhere = size_t{kSide} * kSide;
    const Frame frame = Frame::around(normalize(axis));
    const auto binOf = [](Vec2 u) { return cellOf(u.x, kSide) * kSide + cellOf(u.y, kSide); };
    Random random(50);

    std::vector<double> expected(kElsewhere + 1);
    expected[kElsewhere] = kSamples;
    for (uint32_t row = 0; row < kSteps; ++row) {
        for (uint32_t column = 0; column < kSteps; ++column) {
            const Vec2 u = Vec2{static_cast<float>(row) + random.between(0, 1),
                                static_cast<float>(column) + random.between(0, 1)} *
                           (1.0F / kSteps);
            const double count =
                density(frame.toWorld(sampleCone(u, height))) / conePdf(height) * kSamples / square(kSteps);
            expected[binOf(u)] += count;
            expected[kElsewhere] -= count;
        }
    }
    std::vector<double> seen(kElsewhere + 1);
    for (uint32_t i = 0; i < kSamples; ++i) {
        const std::optional<Vec3> direction = sample(random);
        const Vec3 local = frame.toLocal(direction.value_or(Vec3{}));
        const float turns = std::atan2(local.y, local.x) / (2 * kPi);
        ++seen[direction && 1 - local.z <= height ? binOf({(1 - local.z) / height, turns - std::floor(turns)})
                                                  : kElsewhere];
    }
    // What is left over has the error of the whole integral in it, which is about a thousandth.
    seen[kElsewhere] += 0.01 * kSamples;
    expected[kElsewhere] += 0.01 * kSamples;
    return chiSquareScore(seen, expected);
}

Vec2 inSquare(Random& random) { return {random.between(0, 1), random.between(0, 1)}; }

/// The kernels run on the host here.
class Sampling : public ::testing::Test {
protected:
    /// Through `LightSampler`, for a scene with one light.
    double lightScore(Vec3 axis, float height, const std::function<Incident(const FlatScene&, Vec3)>& along) {
        scene.commit();
        const FlatScene flat = scene.flat();
        const LightSampler lights(flat, flat.lights.emitters, LightPicking::Tree);
        const Receiver receiver{{}, {.fromBothSides = true}};
        const auto sample = [&](Random& random) -> std::optional<Vec3> {
            const LightSampler::Pick pick = lights.pick(receiver, random.below(size_t{1} << 32), inSquare(random));
            const Incident light = lights.arrival(pick.point, receiver).light;
            if (!(light.pdf > 0)) return {};
            wrongDensities += std::fabs(along(flat, light.direction).pdf / light.pdf - 1) < 0.01F ? 0 : 1;
            return light.direction;
        };
        const double score = directionScore(axis, height, sample, [&](Vec3 in) { return along(flat, in).pdf; });
        // Those that rounding takes over an edge.
        EXPECT_LT(std::exchange(wrongDensities, 0), 200);
        return score;
    }

    SceneStore scene{openDevice("cpu")};
    int wrongDensities = 0;
};

TEST_F(Sampling, TheTestItselfCatchesADensityThatIsALittleOff) {
    const auto sample = [](Random& random) { return sampleCosineHemisphere(inSquare(random)); };
    EXPECT_LT(directionScore({0, 0, 1}, 1, sample, [](Vec3 in) { return in.z / kPi; }), kMostScore);
    EXPECT_GT(directionScore({0, 0, 1}, 1, sample, [](Vec3 in) { return std::pow(in.z, 1.1F) * 1.05F / kPi; }),
              kMostScore);
}

TEST_F(Sampling, EachLobeOfTheBsdfMatchesItsDensity) {
    std::vector<Vec2> entries(size_t{AlbedoTable::kSize} * AlbedoTable::kStride);
    const AlbedoTable table{entries.data()};
    for (uint32_t i = 0; i < square(AlbedoTable::kSize); ++i) IntegrateAlbedo{table}(i);
    for (uint32_t i = 0; i < AlbedoTable::kSize; ++i) AverageAlbedo{table}(i);

    const std::vector<std::pair<SurfaceInputs, SurfaceKind>> surfaces{
        {{.ior = 1}, {}},
        {{.roughness = 0.4F}, {}},
        {{.diffuse = {0.9F, 0.6F, 0.2F}, .metallic = 1, .roughness = 0.4F}, {}},
        {{.metallic = 0.5F, .roughness = 1}, {}},
        {{.roughness = 0.8F, .clearcoat = 1, .clearcoatRoughness = 0.35F}, {}},
        {{.specular = {0.5F, 0.3F, 0.1F}}, {.specularWorkflow = true}},
        {{.opacity = 0.4F}, {}},
        {{.roughness = 0.6F, .opacity = 0}, {.solid = true}},
        {{.roughness = 0.6F, .opacity = 0.3F}, {.solid = true, .seenFromFront = false}}};
    for (size_t i = 0; i < surfaces.size(); ++i) {
        for (const auto& [out, normal] :
             {std::pair{Vec3{0.3F, 0.1F, 1}, Vec3{0, 0, 1}}, {{1, 0.2F, 0.4F}, {-0.1F, 0.4F, 1}}}) {
            const auto closuresAt = [&](float cosine) {
                return previewSurfaceClosures(surfaces[i].first, surfaces[i].second, table, cosine);
            };
            const Bsdf bsdf(closuresAt, table, normalize(out), {0, 0, 1}, normalize(normal));
            const auto sample = [&](Random& random) {
                const BsdfSample found = bsdf.sample(random.between(0, 1), inSquare(random));
                return found.pdf > 0 && found.pdf < kInfinity ? std::optional(found.in) : std::nullopt;
            };
            EXPECT_LT(directionScore({1, 0, 0}, 2, sample, [&](Vec3 in) { return bsdf.evaluate(in).pdf; }), kMostScore)
                << "surface " << i << ", seen from z = " << out.z;
        }
    }
}

TEST_F(Sampling, EachShapeOfLightMatchesItsDensityUnderASkewTransform) {
    const AffineD place = AffineD::translating({0.3, 0, 2}) * AffineD::scaling({1.5, 0.8, 1}) *
                          AffineD::rotating(normalize(Vec3d{1, 2, 0.5}), 0.5);
    using enum LightKind;
    for (const LightKind kind : {Sphere, Rect, Disk, Cylinder, Distant}) {
        const LightId id = scene.lights().add({.kind = kind, .transform = place, .radius = 0.7F, .angle = 40});
        const auto along = [](const FlatScene& flat, Vec3 in) {
            return LightShape(flat.lights.emitters.analytic[0], flat.textures).along({}, in);
        };
        EXPECT_LT(lightScore({0.1F, 0, 1}, 0.4F, along), kMostScore) << indexOf(kind);
        scene.lights().remove(id);
    }
}

TEST_F(Sampling, PlainAndTexturedDomesMatchTheirDensities) {
    Random random(51);
    std::vector<float> texels(size_t{16} * 8);
    for (float& texel : texels) texel = square(square(random.between(0, 2)));
    const auto bytes = std::as_bytes(std::span(texels));
    const TextureId sky = scene.textures().add("sky", ColorSpace::Linear, [&] {
        return TextureImage{16, 8, 1, TexelType::Float, {bytes.begin(), bytes.end()}};
    });
    const EnvironmentId id = scene.lights().addEnvironment({});
    for (const TextureId texture : {TextureId::None, sky}) {
        scene.lights().setEnvironment(
            id, {.transform = AffineD::rotating({1, 0, 0}, 1) * AffineD::scaling({1, 1.5, 1}), .texture = texture});
        const auto along = [](const FlatScene& flat, Vec3 in) {
            return EnvironmentShape(flat.lights.environments[0], flat.textures).along(in);
        };
        EXPECT_LT(lightScore({0, 0, 1}, 2, along), kMostScore);
    }
}

TEST_F(Sampling, AnEmissiveTriangleMatchesItsDensity) {
    addObject(scene, {.points = {{-1, -1, 2}, {1.5F, 0, 3}, {0, 1, 1.5F}}, .indexed = false}, AffineD::identity(),
              scene.materials().addBinding({.materials = {scene.materials().add({{.emissive = {1, 1, 1}}})}}));
    const auto along = [](const FlatScene& flat, Vec3 in) {
        const Hit hit = bvh::traceRay<HitMode::Closest>(flat.bvh, {.direction = in}, [](const Hit&) { return true; });
        if (!hit.found()) return Incident{};
        const TriangleShape shape = MeshPoint(flat, hit).shape();
        return Incident{.pdf = triangleDensity(shape.normal * shape.area, in, hit.t)};
    };
    EXPECT_LT(lightScore({0, 0, 1}, 0.25F, along), kMostScore);
}

TEST_F(Sampling, LightsArePickedByTheirPmfsAndNoneThatReachesAPointIsLeftOut) {
    Random random(52);
    for (uint32_t i = 0; i < 400; ++i) {
        scene.lights().add({.kind = static_cast<LightKind>(i % 50 == 2 || i % 6 != 2 ? i % 6 : 3),
                            .transform = randomTransform(random, 6),
                            .emission = Vec3::all(i % 17 == 0 ? 0 : std::exp2(random.between(-3, 3))),
                            .radius = random.between(0.01F, 0.5F),
                            .shaping = {.coneAngle = i % 5 < 2 ? random.between(5, 170) : 180}});
    }
    scene.lights().addEnvironment({});
    const BindingId glow =
        scene.materials().addBinding({.materials = {scene.materials().add({{.emissive = {9, 9, 9}}})}});
    addObject(scene, makeTerrain(random, 12), randomTransform(random, 3), glow);
    scene.commit();
    const FlatScene flat = scene.flat();
    const uint32_t count = flat.lights.emitters.count();

    for (int trial = 0; trial < 200; ++trial) {
        const LightSampler lights(flat, flat.lights.emitters, trial == 0 ? LightPicking::Uniform : LightPicking::Tree);
        const Vec3 normal = random.direction();
        const Receiver receiver{random.point(trial % 4 == 3 ? 100 : 7),
                                {ByteDirection::nearest(normal), trial % 3 == 1}};
        for (uint32_t emitter = 0; emitter < count; ++emitter) {
            const LightSampler::LightSample arrival = lights.arrival({emitter, 0, inSquare(random)}, receiver);
            const bool reaches =
                arrival.isLit() && (receiver.reception.fromBothSides || dot(arrival.light.direction, normal) > 0);
            ASSERT_TRUE(!reaches || lights.pmfOf(receiver, emitter) > 0) << "source " << emitter << ", trial " << trial;
        }
        if (trial >= 5) continue;

        constexpr uint32_t kPicks = 200'000;
        // The last two bins are for the environment, and for no light.
        std::vector<double> seen(count + 2);
        std::vector<double> expected(count + 2);
        expected.back() = kPicks;
        for (uint32_t bin = 0; bin <= count; ++bin) {
            expected[bin] = kPicks * lights.pmfOf(receiver, bin < count ? bin : LightPoint::kEnvironmentBit);
            expected.back() -= expected[bin];
        }
        for (uint32_t i = 0; i < kPicks; ++i) {
            const LightSampler::Pick pick = lights.pick(receiver, random.below(size_t{1} << 32), {});
            const uint32_t bin = pick.point.exists() ? min(pick.point.light, count) : count + 1;
            ++seen[bin];
            ASSERT_TRUE(bin > count || std::fabs(pick.pmf * kPicks / expected[bin] - 1) < 1e-4);
        }
        EXPECT_LT(chiSquareScore(seen, expected), kMostScore) << trial;
    }
}

}  // namespace
}  // namespace rayloom::test
