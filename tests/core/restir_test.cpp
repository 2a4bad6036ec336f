// ReSTIR against the path tracer, and what becomes of its history.
#include <numeric>

#include "rayloom/render/restir/reservoir.h"
#include "rayloom/render/restir/restir_integrator.h"
#include "rayloom/scene/geometry/shapes.h"
#include "support/pictures.h"

namespace rayloom::test {
namespace {

constexpr uint32_t kSide = 24;
constexpr uint32_t kPixels = kSide * kSide;

/// Of a value, from batches that are independent.
class Estimate {
public:
    void add(double value) {
        sum_ += value;
        squares_ += square(value);
        ++count_;
    }
    double mean() const { return sum_ / count_; }
    double variance() const { return max(0.0, squares_ / count_ - square(mean())) / (count_ - 1); }

private:
    double sum_ = 0, squares_ = 0, count_ = 0;
};

/// Each pixel's, and last that of the whole picture.
using Estimates = std::vector<Estimate>;

Estimates estimate(const std::function<std::vector<double>(uint32_t batch)>& render) {
    Estimates estimates(kPixels + 1);
    for (uint32_t batch = 0; batch < 64; ++batch) {
        const std::vector<double> pixels = render(batch);
        for (uint32_t i = 0; i < kPixels; ++i) estimates[i].add(pixels[i]);
        estimates.back().add(std::reduce(pixels.begin(), pixels.end()) / kPixels);
    }
    return estimates;
}

::testing::AssertionResult agree(const Estimates& actual, const Estimates& expected) {
    const auto score = [&](size_t i) {
        return (actual[i].mean() - expected[i].mean()) /
               std::sqrt(actual[i].variance() + expected[i].variance() + 1e-12);
    };
    double meanSquare = 0;
    double worst = 0;
    for (size_t i = 0; i < kPixels; ++i) {
        meanSquare += square(score(i)) / kPixels;
        worst = max(worst, std::fabs(score(i)));
    }
    const double ratio = actual.back().mean() / expected.back().mean();
    if (meanSquare < 1.3 && worst < 5.5 && std::fabs(score(kPixels)) < 4 && std::fabs(ratio - 1) < 0.015)
        return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "the pixels' scores have a mean square of " << meanSquare << " and reach "
                                         << worst << "; the picture's is " << score(kPixels) << ", at a ratio of "
                                         << ratio;
}

class Resampling : public WithPictures {
protected:
    /// Sharp shadows of a bar and of balls, from every kind of light, all over a floor.
    void addYard() {
        Random random(60);
        addObject(scene(), makeSquare(9), AffineD::identity(),
                  look({{.diffuse = {0.7F, 0.6F, 0.5F}, .roughness = 0.4F}}));
        bar = addObject(scene(), makeCube(), barAt(0), look({kWhiteLambert}));
        addObject(scene(), makeSphere(3), AffineD::translating({1, -1, 0.7}) * AffineD::scaling(Vec3d::all(0.7)),
                  look({{.diffuse = {0.9F, 0.7F, 0.3F}, .metallic = 1, .roughness = 0.35F}}));
        addObject(scene(), makeSphere(3), AffineD::translating({-1, -1, 0.6}) * AffineD::scaling(Vec3d::all(0.6)),
                  look({{.roughness = 0.6F, .opacity = 0.5F}}));
        addObject(scene(), makeSquare(0.7F), AffineD::translating({1, 1, 1}),
                  look({.inputs = {.opacity = 0.5F}, .opacityMode = OpacityMode::Presence}));
        glow = look({{.emissive = {1, 3, 2}}});
        addObject(scene(), makeCube(), AffineD::translating({-4, 0, 1}) * AffineD::scaling(Vec3d::all(0.7)), glow);
        for (uint32_t i = 0; i < 24; ++i) {
            scene().lights().add(
                {.kind = static_cast<LightKind>(i == 2 || i % 6 != 2 ? i % 6 : 0),
                 .transform = AffineD::translating((random.point(3) * Vec3{1, 1, 0.2F} + Vec3{0, 0, 7}).as<double>()),
                 .emission = (random.point() + Vec3::all(1.0F)) * (i == 2 ? 0.5F : (i == 0 ? 150 : 8)),
                 .normalize = true,
                 .shaping = {.coneAngle = i % 4 == 1 ? 20.0F : 180}});
        }
        scene().lights().addEnvironment({.texture = addTexture(4, 2, {0.1F, 0.3F, 0, 0.2F, 1, 0.1F, 0.2F, 0})});
    }

    static AffineD barAt(double x) { return AffineD::translating({x, 0.5, 1.5}) * AffineD::scaling({0.3, 1.5, 0.1}); }

    static void addTo(std::vector<double>& sums, FrameRenderer& renderer, double weight) {
        const std::span<const Vec4> pixels = renderer.read<Vec4>(Aov::Color);
        for (uint32_t i = 0; i < kPixels; ++i) sums[i] += weight * average(pixels[i].xyz());
    }

    /// So that batches are independent.
    void forgetHistory(FrameRenderer& renderer) const { renderer.setView(camera, path); }

    Estimates stills(RenderSettings settings, uint32_t samples) {
        scene().commit();
        FrameRenderer renderer(scene());
        return estimate([&](uint32_t) {
            settings.seed = ++seed;
            forgetHistory(renderer);
            renderer.setView(camera, settings);
            renderer.renderTo(samples);
            std::vector<double> pixels(kPixels);
            addTo(pixels, renderer, 1);
            return pixels;
        });
    }

    /// Renders one sample after the edits, and gives the length of the history that each pixel then has.
    std::vector<uint32_t> nextFrame(FrameRenderer& renderer) {
        scene().commit();
        renderer.setView(camera, restir);
        renderer.renderTo(renderer.sampleCount() + 1);
        const Reservoir* history = dynamic_cast<const RestirIntegrator&>(renderer.integrator()).history();
        std::vector<uint32_t> lengths;
        for (const Reservoir& reservoir : download(device(), history, kPixels))
            lengths.push_back(reservoir.surface.confidence);
        return lengths;
    }

    /// Sees x and y from -3 to 3, so that a pixel is 1/4 wide.
    Camera camera{
        .toWorld = Affine::translating({0, 0, 5}), .windowMin = {-3, -3}, .windowMax = {3, 3}, .orthographic = true};
    static size_t pixelAt(float x, float y) {
        return cellOf(0.5F - y / 6, kSide) * kSide + cellOf(0.5F + x / 6, kSide);
    }

    const RenderSettings path{.width = kSide, .height = kSide, .bounces = 1};
    RenderSettings restir{.width = kSide, .height = kSide, .bounces = 1, .mode = RenderMode::Restir};
    uint32_t seed = 0;
    ObjectId bar{};
    BindingId glow{};
};
ON_EACH_DEVICE(Resampling);

TEST_P(Resampling, EachKindOfReuseKeepsThePathTracersMeanInEveryPixel) {
    addYard();
    const Estimates expected = stills(path, 128);
    for (const Reuse reuse :
         {Reuse{.history = 0, .neighbors = 0}, Reuse{.neighbors = 0}, Reuse{.history = 0}, Reuse{}}) {
        restir.reuse = reuse;
        EXPECT_TRUE(agree(stills(restir, 48), expected))
            << +reuse.history << " back, " << +reuse.neighbors << " beside";
    }
}

TEST_P(Resampling, LaterBouncesAndLightLinksKeepTheMeanToo) {
    addYard();
    Object linked = geometry().object(bar);
    linked.links = scene().links().membership({LinkGroup{1}});
    geometry().setObject(bar, linked);
    for (const LightLinks links : {LightLinks{.lit = LinkGroup{1}}, LightLinks{.shadowing = LinkGroup{1}}})
        scene().lights().add({.transform = AffineD::translating({2, 0, 6}), .emission = {20, 20, 20}, .links = links});
    RenderSettings deep = path;
    deep.bounces = restir.bounces = 3;
    EXPECT_TRUE(agree(stills(restir, 48), stills(deep, 64)));
}

TEST_P(Resampling, TheVeryFrameInWhichLightsMoveAppearAndVanishHasTheRightMean) {
    addYard();
    const Camera still = camera;
    const MeshId cube = geometry().addMesh(makeCube());
    std::vector<LightId> lights;
    std::optional<ObjectId> lantern;
    const auto arrange = [&](bool second) {
        for (; !lights.empty(); lights.pop_back()) scene().lights().remove(lights.back());
        const Light spot{.kind = LightKind::Point,
                         .transform = AffineD::translating({second ? 1.0 : -1.0, 0, 4}),
                         .emission = Vec3::all(100.0F),
                         .shaping = {.coneAngle = 25}};
        lights.push_back(scene().lights().add(spot));
        if (second)
            lights.push_back(
                scene().lights().add({.transform = AffineD::translating({0, -4, 2}), .emission = {20, 9, 9}}));
        if (lantern) geometry().removeObject(*std::exchange(lantern, {}));
        if (!second) lantern = geometry().addObject({cube, AffineD::translating({4.5, 0, 1}), glow});
        geometry().setTransform(bar, barAt(second ? 0 : -1));
        camera.toWorld = Affine::translating({second ? 0 : 0.6F, 0, 0}) * still.toWorld;
    };
    arrange(true);
    const Estimates expected = stills(path, 128);

    FrameRenderer renderer(scene());
    constexpr int kFrames = 24;
    const Estimates actual = estimate([&](uint32_t) {
        forgetHistory(renderer);
        std::vector<double> pixels(kPixels);
        for (int frame = 0; frame < 2 * kFrames; ++frame) {
            arrange(frame % 2 == 1);
            restir.seed = ++seed;
            const uint32_t length = nextFrame(renderer)[pixelAt(-2, 2)];
            EXPECT_TRUE(frame == 0 || length > 1);
            if (frame % 2 == 1) addTo(pixels, renderer, 1.0 / kFrames);
        }
        return pixels;
    });
    EXPECT_TRUE(agree(actual, expected));
}

TEST_P(Resampling, HistoryIsRefusedAcrossObjectsThatShareAMaterialAndKeptAcrossAChangeOfMaterial) {
    scene().lights().addEnvironment({});
    const BindingId shared = look({kWhiteLambert});
    // So close that their depths match, as their normals do.
    const ObjectId back = addObject(scene(), makeSquare(9), AffineD::identity(), shared);
    const ObjectId front = addObject(scene(), makeSquare(), AffineD::translating({-1.5, 0, 0.001}), shared);
    FrameRenderer renderer(scene());
    nextFrame(renderer);

    geometry().setTransform(front, AffineD::translating({1.5, 0, 0.001}));
    std::vector<uint32_t> lengths = nextFrame(renderer);
    EXPECT_EQ(lengths[pixelAt(-1.5F, 0)], 1) << "newly uncovered";
    EXPECT_EQ(lengths[pixelAt(1.5F, 0)], 2) << "followed by its motion";
    EXPECT_EQ(lengths[pixelAt(0, 2)], 2);

    Object repainted = geometry().object(back);
    repainted.binding = look({{.diffuse = {1, 0, 0}}});
    geometry().setObject(back, repainted);
    EXPECT_EQ(nextFrame(renderer)[pixelAt(0, 2)], 3);
}

TEST_P(Resampling, HistoryFollowsTheCameraAndIsRefusedAtAnotherDepthOrNormal) {
    scene().lights().addEnvironment({});
    // One object: a floor, and a shelf above it.
    Mesh mesh = makeSquare(9);
    const Mesh shelf = makeSquare(0.5F);
    for (const Triangle corners : shelf.triangles) mesh.triangles.push_back(corners + Triangle::all(4));
    for (const Vec3 point : shelf.points) mesh.points.push_back(point + Vec3{0, 2, 3});
    const ObjectId floor = addObject(scene(), mesh);
    FrameRenderer renderer(scene());
    nextFrame(renderer);

    // Under a shear, the floor stays where it was in the picture, and the shelf moves left by 1.5.
    camera.toWorld = Affine::fromColumns({1, 0, 0}, {0, 1, 0}, {0.5F, 0, 1}, {2.5F, 0, 5});
    std::vector<uint32_t> lengths = nextFrame(renderer);
    EXPECT_EQ(lengths[pixelAt(-1.5F, 2)], 2) << "the shelf";
    EXPECT_EQ(lengths[pixelAt(0, 2)], 1) << "the floor that it hid";
    EXPECT_EQ(lengths[pixelAt(0, 0)], 2);

    // The same points, from the other side.
    geometry().setTransform(floor, AffineD::rotating({0, 1, 0}, kPi));
    EXPECT_EQ(nextFrame(renderer)[pixelAt(0, 0)], 1);
    EXPECT_EQ(nextFrame(renderer)[pixelAt(0, 0)], 2);
}

}  // namespace
}  // namespace rayloom::test
