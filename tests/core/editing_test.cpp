#include "support/scenes.h"

namespace rayloom::test {
namespace {

class Editing : public WithScene {
protected:
    /// The builds and refits that committing `edit` takes: of meshes, then of the TLAS.
    template <class Edit> std::array<size_t, 4> workFor(const Edit& edit) {
        scene().commit();
        const bvh::BuildCounts before = geometry().bvh().counts();
        edit();
        scene().commit();
        const bvh::BuildCounts& after = geometry().bvh().counts();
        return {after.blasBuilds - before.blasBuilds, after.blasRefits - before.blasRefits,
                after.tlasBuilds - before.tlasBuilds, after.tlasRefits - before.tlasRefits};
    }

    void jiggle(MeshId mesh, float by) {
        std::vector<Vec3> points = geometry().mesh(mesh).points;
        for (Vec3& point : points) point += random.point(by);
        geometry().setPoints(mesh, points);
    }

    /// Keeps about a dozen objects, over meshes of up to 200 triangles.
    void editAtRandom() {
        const auto newMesh = [&] {
            return random.below(2) == 0 ? makeTerrain(random, 1 + random.below(10))
                                        : makeSoup(random, random.below(200), 0.3F);
        };
        if (objects.size() < 12) {
            const bool shared = !objects.empty() && random.below(3) == 0;
            const MeshId mesh =
                shared ? geometry().object(objects[random.below(objects.size())]).mesh : geometry().addMesh(newMesh());
            objects.push_back(geometry().addObject({mesh, randomTransform(random, 2)}));
            return;
        }
        std::swap(objects[random.below(objects.size())], objects.back());
        const ObjectId id = objects.back();
        const Object object = geometry().object(id);
        switch (random.below(6)) {
        case 0: return geometry().setTransform(id, randomTransform(random, 2));
        case 1: return jiggle(object.mesh, 0.02F);
        case 2: return geometry().setMesh(object.mesh, newMesh());
        case 3: geometry().setObject(id, {geometry().object(objects.front()).mesh, object.transform}); break;
        default: geometry().removeObject(id); objects.pop_back();
        }
        if (std::ranges::none_of(objects, [&](ObjectId other) { return geometry().object(other).mesh == object.mesh; }))
            geometry().removeMesh(object.mesh);
    }

    size_t memory() {
        scene().commit();
        return scene().memory().at("trees") + scene().memory().at("geometry");
    }

    Random random{20};
    std::vector<ObjectId> objects;
};
ON_EACH_DEVICE(Editing);

using Work = std::array<size_t, 4>;

TEST_P(Editing, EditsOfObjectsTouchOnlyTheTlas) {
    const MeshId terrain = geometry().addMesh(makeTerrain(random, 20));
    const MeshId cube = geometry().addMesh(makeCube());
    const ObjectId first = geometry().addObject({terrain, randomTransform(random, 1)});
    ObjectId second{};

    EXPECT_EQ(workFor([] {}), (Work{0, 0, 0, 0}));
    EXPECT_EQ(workFor([&] { geometry().setTransform(first, AffineD::translating({0, 0, 1})); }), (Work{0, 0, 1, 0}));
    EXPECT_EQ(workFor([&] { second = geometry().addObject({cube}); }), (Work{0, 0, 1, 0}));
    EXPECT_EQ(workFor([&] { geometry().setTransform(first, AffineD::translating({0, 0, 1.1})); }), (Work{0, 0, 0, 1}));
    EXPECT_EQ(workFor([&] { geometry().setObject(second, {terrain}); }), (Work{0, 0, 0, 1}));
    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 1000, 1)));
    EXPECT_EQ(workFor([&] { geometry().removeObject(second); }), (Work{0, 0, 1, 0}));
    EXPECT_EQ(workFor([&] { scene().materials().addBinding({.materials = {scene().materials().add({})}}); }),
              (Work{0, 0, 0, 0}));
}

TEST_P(Editing, ADeformedMeshIsRefittedUntilItsTreeHasDecayed) {
    Mesh soup = makeSoup(random, 4000, 0.02F);
    // Long, slanted triangles, which the TLAS cuts into pieces.
    for (size_t i = 0; i < 30; ++i) soup.points[3 * i] = random.point();
    const MeshId mesh = geometry().addMesh(soup);
    geometry().addObject({mesh, randomTransform(random, 0)});
    EXPECT_EQ(workFor([&] { jiggle(mesh, 0.005F); }), (Work{0, 1, 0, 1}));
    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 3000, 1)));

    const Work scattered = workFor([&] { geometry().setPoints(mesh, makeSoup(random, 4000, 0.02F).points); });
    EXPECT_EQ(scattered[0], 1);
    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 3000, 1)));
}

TEST_P(Editing, TheTlasIsRebuiltOnceMovesHaveWornItOut) {
    const MeshId cube = geometry().addMesh(makeCube());
    for (int i = 0; i < 500; ++i) objects.push_back(geometry().addObject({cube, randomTransform(random, 50)}));
    const auto shuffle = [&] {
        for (const ObjectId id : objects) geometry().setTransform(id, randomTransform(random, 50));
    };
    EXPECT_EQ(workFor(shuffle), (Work{0, 0, 1, 1}));
    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 2000, 50)));
}

TEST_P(Editing, PointsThatComeBackFromNanAreHitAgain) {
    Mesh square = makeSquare();
    const MeshId mesh = geometry().addMesh({.points = std::vector(4, Vec3::all(kNan)), .triangles = square.triangles});
    geometry().addObject({mesh});
    const std::array rays{Ray{{0.5F, 0, 1}, 0, {0, 0, -1}}};
    EXPECT_FALSE(intersect(scene(), rays).front().found());
    geometry().setPoints(mesh, square.points);
    EXPECT_EQ(intersect(scene(), rays).front().t, 1);
}

TEST_P(Editing, SwitchingCompactionAfterABuildChangesMemoryButNoHit) {
    for (int i = 0; i < 4; ++i) addObject(scene(), makeTerrain(random, 60), randomTransform(random, 1));
    const std::vector<Ray> rays = randomRays(random, 5000, 1);
    const std::vector<Hit> hits = intersect(scene(), rays);
    const size_t compact = memory();

    geometry().setBuildOptions({.compact = false});
    EXPECT_TRUE(intersect(scene(), rays) == hits);
    EXPECT_GT(memory(), compact);
    geometry().setBuildOptions({});
    EXPECT_TRUE(intersect(scene(), rays) == hits);
    EXPECT_EQ(memory(), compact);
}

TEST_P(Editing, HitsEqualBruteForceAfterRandomEdits) {
    for (int round = 0; round < 150; ++round) {
        for (uint32_t edits = 1 + random.below(4); edits > 0; --edits) editAtRandom();
        if (random.below(20) == 0) geometry().setBuildOptions({.compact = random.below(2) == 0});
        ASSERT_TRUE(matchesBruteForce(scene(), randomRays(random, 200, 2))) << "round " << round;
    }
}

TEST_P(Editing, EditsFromDeviceMemoryMixWithThoseOnTheHost) {
    for (int round = 0; round < 60; ++round) {
        do {
            editAtRandom();
        } while (objects.size() < 4);
        const std::vector<ObjectId> ids{objects[0], objects[2], objects[0]};
        std::vector<AffineD> moves(ids.size());
        // The first move makes instances of them, which takes the host.
        for (int repeat = 0; repeat < 2; ++repeat) {
            for (AffineD& move : moves) move = randomTransform(random, 2);
            geometry().setTransformsOnDevice(ids, Buffer<AffineD>(device(), moves).data());
        }
        const MeshId mesh = geometry().meshOf(objects[1]);
        std::vector<Vec3> points(geometry().traits(mesh).pointCount);
        for (Vec3& point : points) point = random.point();
        geometry().setPointsOnDevice(mesh, Buffer<Vec3>(device(), points).span());
        if (round % 2 == 0) geometry().setTransform(objects[3], randomTransform(random, 2));

        ASSERT_TRUE(matchesBruteForce(scene(), randomRays(random, 100, 2))) << "round " << round;
        ASSERT_TRUE(geometry().object(objects[0]).transform == moves[2]);
        ASSERT_TRUE(geometry().object(objects[2]).transform == moves[1]);
        ASSERT_TRUE(geometry().mesh(mesh).points == points);
    }
}

TEST_P(Editing, TenThousandEditsDoNotGrowMemory) {
    std::array<size_t, 10> peaks{};
    for (size_t& peak : peaks) {
        for (int edit = 0; edit < 1000; ++edit) {
            editAtRandom();
            peak = max(peak, memory());
        }
    }
    EXPECT_LT(std::ranges::max(peaks), peaks.front() * 3 / 2);
    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 500, 2)));
}

TEST_P(Editing, ABadEditThrowsAndChangesNothing) {
    const ObjectId object = addObject(scene(), makeSquare());
    const MeshId mesh = geometry().object(object).mesh;
    scene().commit();
    const uint64_t version = scene().version();

    EXPECT_THROW(geometry().setMesh(mesh, {.points = {{0, 0, 0}}, .triangles = {{0, 0, 1}}}), Error);
    EXPECT_THROW(geometry().addMesh({.points = {{0, 0, 0}}, .indexed = false}), Error);
    EXPECT_THROW(geometry().setPoints(mesh, {}), Error);
    EXPECT_THROW(geometry().setAttributes(mesh, std::array{Attribute{"st", Interpolation::Point, 2, {0, 0}}}), Error);
    EXPECT_THROW(geometry().removeMesh(mesh), Error);
    EXPECT_THROW(geometry().addObject({MeshId{9}}), Error);
    EXPECT_THROW(geometry().setObject(object, {mesh, AffineD::identity(), BindingId{9}}), Error);
    EXPECT_THROW(geometry().removeObject(ObjectId{9}), Error);

    EXPECT_EQ(intersect(scene(), std::array{Ray{{0, 0, 1}, 0, {0, 0, -1}}}).front().object, object);
    EXPECT_EQ(scene().version(), version);
}

}  // namespace
}  // namespace rayloom::test
