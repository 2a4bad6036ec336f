#include "rayloom/bvh/traverse/queries.h"
#include "rayloom/scene/geometry/shapes.h"
#include "support/scenes.h"

namespace rayloom::test {
namespace {

class Tracing : public WithScene {
protected:
    Hit trace(const Ray& ray) { return intersect(scene(), {&ray, 1}).front(); }

    /// Steps through a ray's hits, one distance at a time.
    int countHits(Ray ray) {
        int count = 0;
        for (Hit hit = trace(ray); hit.found() && count < 10; hit = trace(ray), ++count) ray.tMin = hit.t * (1 + 1e-5F);
        return count;
    }

    /// Once as the mesh's only user, and once as an instance.
    template <class Check> void inBothPlacements(const Mesh& mesh, const AffineD& transform, const Check& check) {
        for (const bool instanced : {false, true}) {
            clearScene();
            const MeshId id = geometry().addMesh(mesh);
            if (instanced) scene().commit();
            geometry().addObject({id, transform});
            scene().commit();
            ASSERT_EQ(scene().flat().bvh.hasTransforms, instanced);
            check();
        }
    }
};
ON_EACH_DEVICE(Tracing);

TEST_P(Tracing, HitsEqualBruteForceOnRandomScenes) {
    for (uint32_t seed = 0; seed < 8; ++seed) {
        SCOPED_TRACE(seed);
        clearScene();
        Random random(seed);
        geometry().setBuildOptions(
            {.preset = seed % 2 == 0 ? BuildPreset::FastTrace : BuildPreset::FastBuild, .compact = seed % 4 < 2});
        for (int mesh = 0; mesh < 12; ++mesh) {
            const uint32_t size = random.below(16);
            const MeshId id = geometry().addMesh(mesh % 2 == 0 ? makeSoup(random, size * size, mesh % 4 == 0 ? 1 : 0.1F)
                                                               : makeTerrain(random, 1 + size));
            for (uint32_t copies = seed < 4 ? 1 : 1 + random.below(3); copies > 0; --copies)
                geometry().addObject({id, randomTransform(random, 2)});
        }
        const std::vector<Ray> rays = randomRays(random, 3000, 2);
        EXPECT_TRUE(matchesBruteForce(scene(), rays));
        EXPECT_GT(std::ranges::count_if(intersect(scene(), rays), &Hit::found), 1000);
    }
}

TEST_P(Tracing, ALargeBatchGivesTheSameHitsAsSmallOnes) {
    // On a GPU only a large batch is traced by persistent warps.
    Random random(8);
    const MeshId mesh = geometry().addMesh(makeTerrain(random, 40));
    for (int copies = 1; copies <= 2; ++copies) {
        geometry().addObject({mesh, randomTransform(random, 0.5F)});
        const std::vector<Ray> rays = randomRays(random, 400'003, 1);
        std::vector<Hit> inParts;
        for (size_t first = 0; first < rays.size(); first += 10'000) {
            std::ranges::copy(
                intersect(scene(), std::span(rays).subspan(first, min<size_t>(10'000, rays.size() - first))),
                std::back_inserter(inParts));
        }
        EXPECT_TRUE(intersect(scene(), rays) == inParts);
        EXPECT_TRUE(std::ranges::equal(occluded(scene(), rays), inParts,
                                       [](uint8_t blocked, const Hit& hit) { return (blocked != 0) == hit.found(); }));
    }
}

TEST_P(Tracing, RaysFromInsideAClosedMeshNeverEscapeThroughEdgesOrVertices) {
    Random random(9);
    for (const Mesh& mesh : {makeCube(), makeSphere(10)}) {
        for (const AffineD& transform : {AffineD::identity(), randomTransform(random, 50)}) {
            std::vector<Ray> rays;
            for (const Triangle t : mesh.triangles) {
                for (const Vec3 target :
                     {mesh.points[t.x], mesh.points[t.z], (mesh.points[t.x] + mesh.points[t.y]) * 0.5F,
                      mix(mesh.points[t.y], mesh.points[t.z], 0.3F)}) {
                    for (const Vec3 start : {Vec3{}, random.point(0.5F)}) {
                        rays.push_back(
                            {transform.as<float>().point(start), 0, transform.as<float>().vector(target - start)});
                    }
                }
            }
            inBothPlacements(mesh, transform, [&] {
                EXPECT_TRUE(std::ranges::all_of(intersect(scene(), rays), &Hit::found));
                EXPECT_EQ(occluded(scene(), rays), std::vector<uint8_t>(rays.size(), 1));
            });
        }
    }
}

TEST_P(Tracing, ARayAlongFaceDiagonalsHitsACubeTwiceAtAnyScale) {
    for (const float scale : {1.0F, 1e-4F, 1e6F}) {
        inBothPlacements(makeCube(), AffineD::scaling(Vec3d::all(scale)), [&] {
            for (const float along : {0.0F, 0.25F, -0.7F})
                EXPECT_EQ(countHits({Vec3{along, along, 5} * scale, 0, {0, 0, -1}}), 2);
        });
    }
}

TEST_P(Tracing, ZeroAndNegativeZeroDirectionsWorkEvenInABoxsSidePlane) {
    addObject(scene(), {.points = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .triangles = {{0, 1, 2}}});
    for (const Vec3 origin : {Vec3{0.25F, 0.25F, 1}, Vec3{0, 0.25F, 1}, Vec3{0.25F, 0, 1}, Vec3{1, 0, 1}}) {
        for (const Vec3 direction : {Vec3{-0.0F, 0, -1}, Vec3{0, -0.0F, -1}}) {
            const Hit hit = trace({origin, 0, direction});
            EXPECT_EQ(hit.t, 1);
            EXPECT_EQ(hit.uv, (Vec2{origin.x, origin.y}));
        }
    }
}

TEST_P(Tracing, GrazingAndCoplanarRaysBesideASliverMiss) {
    addObject(scene(), {.points = {{0, 0, 0}, {10, 10, 0}, {10, 10.00001F, 0}}, .triangles = {{0, 1, 2}}});
    Random random(10);
    std::vector<Ray> rays;
    for (int i = 0; i < 2000; ++i) {
        const float slope = i % 2 == 0 ? 0 : 1e-7F;
        rays.push_back({{-1, random.between(-0.999F, 3), slope * 5}, 0, {1, 1, -slope}});
    }
    EXPECT_TRUE(std::ranges::none_of(intersect(scene(), rays), &Hit::found));
}

TEST_P(Tracing, RaysThatAreNotFiniteOrHaveNoDirectionHitNothing) {
    addObject(scene(), makeCube());
    const std::vector<Ray> rays{{{}, 0, {}},
                                {{kNan, 0, 0}, 0, {1, 0, 0}},
                                {{}, 0, {kInfinity, 0, 0}},
                                {{}, 0, {1, 0, 0}, kNan},
                                {{}, 2, {1, 0, 0}, 1}};
    EXPECT_EQ(intersect(scene(), rays), std::vector<Hit>(rays.size()));
}

TEST_P(Tracing, ScenesOfNoneOneAndTwoTrianglesBuildAndRefit) {
    EXPECT_FALSE(trace({{}, 0, {0, 0, 1}}).found());
    for (size_t count = 0; count <= 2; ++count) {
        Mesh mesh = makeSquare();
        mesh.triangles.resize(count);
        clearScene();
        const MeshId id = geometry().addMesh(mesh);
        geometry().addObject({id});
        EXPECT_EQ(trace({{0.5F, 0, 1}, 0, {0, 0, -1}}).t, count > 0 ? 1 : kInfinity);
        for (Vec3& point : mesh.points) point.z -= 2;
        geometry().setPoints(id, mesh.points);
        EXPECT_EQ(trace({{-0.5F, 0, 1}, 0, {0, 0, -1}}).t, count > 1 ? 3 : kInfinity);
    }
}

TEST_P(Tracing, OfAHundredThousandEqualTrianglesTheLowestIdsWin) {
    Mesh mesh = makeSquare();
    mesh.triangles.assign(100'000, {0, 1, 2});
    const ObjectId first = addObject(scene(), mesh);
    addObject(scene(), makeSquare());
    const Hit hit = trace({{0.5F, 0, 1}, 0, {0, 0, -1}});
    EXPECT_EQ(hit.object, first);
    EXPECT_EQ(hit.triangle, 0);
}

TEST_P(Tracing, TrianglesAtExponentialDistancesAreAllFound) {
    Mesh mesh{.indexed = false};
    std::vector<Ray> rays;
    for (int i = 0; i < 500; ++i) {
        const auto x = static_cast<float>(std::pow(1.1, i));
        mesh.points.insert(mesh.points.end(), {{x, -1, -1}, {x, 2, -1}, {x, -1, 2}});
        rays.push_back({{x * 0.96F, 0, 0}, 0, {1, 0, 0}});
    }
    addObject(scene(), mesh);
    const std::vector<Hit> hits = intersect(scene(), rays);
    for (uint32_t i = 0; i < hits.size(); ++i) EXPECT_EQ(hits[i].triangle, i);
}

TEST_P(Tracing, ATreeDeeperThanTheStackLosesNoHit) {
    // The builder avoids such trees, so this one is laid out by hand: a chain of 300 nodes with three
    // leaves each. Every ray enters every box, and the next node first.
    constexpr uint32_t kDepth = 300;
    Random random(11);
    const Mesh soup = makeSoup(random, size_t{3} * kDepth, 0.2F);
    const bvh::MeshSource source{.points = soup.points.data(), .owner = ObjectId{0}};
    const Box all{Vec3::all(-3.0F), Vec3::all(3.0F)};
    std::vector<bvh::TrianglePair> pairs;
    std::vector<bvh::Node> nodes;
    std::vector<bvh::NodeLink> links;
    for (uint32_t level = 0; level < kDepth; ++level) {
        const uint32_t leaf = bvh::kLeafBit | 3 * level;
        nodes.push_back(bvh::makeNode({all, all, all, all},
                                      {level + 1 < kDepth ? level + 1 : bvh::kEmptyRef, leaf, leaf + 1, leaf + 2}));
        links.push_back({level == 0 ? kNone : bvh::kWidth * (level - 1), 1});
        for (uint32_t i = 0; i < 3; ++i) pairs.push_back(source.makePair({{3 * level + i, kNone}, {}, source.owner}));
    }
    // Two TLASes over it: one that links straight in, and one with an instance.
    for (const uint32_t ref : {0U, bvh::kLeafBit | bvh::kInstanceBit}) {
        nodes.push_back(bvh::makeNode({all, Box::empty(), Box::empty(), Box::empty()},
                                      {ref, bvh::kEmptyRef, bvh::kEmptyRef, bvh::kEmptyRef}));
        links.push_back({kNone, 0});
    }
    const Buffer<bvh::Node> deviceNodes(device(), nodes);
    const Buffer<bvh::NodeLink> deviceLinks(device(), links);
    const Buffer<bvh::TrianglePair> devicePairs(device(), pairs);
    const Buffer<bvh::Instance> instances(device(), std::array{bvh::Instance{.root = 0}});

    addObject(scene(), soup);
    const std::vector<Ray> deepRays = randomRays(random, 500, 1);
    ASSERT_TRUE(matchesBruteForce(scene(), deepRays));
    // Among enough rays that miss for a GPU to use its persistent warps.
    std::vector<Ray> rays(400 * deepRays.size(), Ray{{9, 9, 9}, 0, {1, 0, 0}});
    for (const Ray& ray : deepRays) rays[random.below(rays.size())] = ray;
    const std::vector<Hit> expected = intersect(scene(), rays);
    for (const uint32_t root : {kDepth, kDepth + 1}) {
        const bvh::SceneBvhView trees{
            deviceNodes.data(), deviceLinks.data(), devicePairs.data(), instances.data(), nullptr, root, root > kDepth};
        const Buffer<Ray> deviceRays(device(), rays);
        const Buffer<Hit> hits(device(), rays.size());
        const Buffer<uint8_t> blocked(device(), rays.size());
        bvh::intersect(device(), trees, deviceRays.span(), hits.span());
        bvh::occluded(device(), trees, deviceRays.span(), blocked.span());
        EXPECT_TRUE(std::ranges::equal(hits.download(), expected, {}, &Hit::triangle, &Hit::triangle));
        EXPECT_EQ(blocked.download(), occluded(scene(), rays));
    }
}

TEST_P(Tracing, IdsAndDistancesSurviveTheChangeOfLevel) {
    const MeshId square = geometry().addMesh(makeSquare());
    const ObjectId removed = geometry().addObject({square, AffineD::translating({0, 0, 1})});
    const ObjectId small = geometry().addObject({square, AffineD::scaling(Vec3d::all(0.1))});
    const ObjectId large =
        geometry().addObject({square, AffineD::translating({0, 0, -2}) * AffineD::scaling(Vec3d::all(30))});
    scene().commit();
    geometry().removeObject(removed);

    const Hit near = trace({{0.05F, 0, 4}, 0, {0, 0, -2}});
    const Hit far = trace({{0.5F, 0, 4}, 0, {0, 0, -2}});
    EXPECT_EQ(near.object, small);
    EXPECT_FLOAT_EQ(near.t, 2);
    EXPECT_EQ(far.object, large);
    EXPECT_FLOAT_EQ(far.t, 3);
}

TEST_P(Tracing, BadTrianglesAndSingularTransformsHideNothingElse) {
    Random random(12);
    Mesh mesh = makeTerrain(random, 20);
    for (const float bad : {kNan, kInfinity, -kInfinity, 1e30F}) mesh.points[random.below(mesh.points.size())].y = bad;
    mesh.triangles.insert(mesh.triangles.end(),
                          {{0, 0, 0}, {1, 1, 2}, {2, 1, 1}, mesh.triangles[0], mesh.triangles[0]});
    const MeshId id = geometry().addMesh(mesh);
    geometry().addObject({id});
    geometry().addObject({id, AffineD::scaling({1, 0, 1})});
    geometry().addObject({id, AffineD::translating({kNan, 0, 0})});
    addObject(scene(), {.points = std::vector(300, Vec3::all(kNan)), .indexed = false});
    addObject(scene(), makeSquare(1e7F), AffineD::translating({0, 0, -1e3}));
    addObject(scene(), makeSoup(random, 500, 0.1F), AffineD::scaling(Vec3d::all(1e-4)));

    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 2000, 1)));
    EXPECT_TRUE(matchesBruteForce(scene(), randomRays(random, 2000, 1e-4F)));
}

TEST_P(Tracing, AnInstanceIsBoundedTightlyHoweverFewChildrenItsRootHas) {
    for (const Mesh& mesh : {makeSquare(), makeCube()}) {
        const MeshId shared = geometry().addMesh(mesh);
        for (const double x : {-500, 500}) geometry().addObject({shared, AffineD::translating({x, 500, 500})});
    }
    scene().commit();
    const std::span<const Box> boxes = geometry().bvh().instanceBounds();
    for (const Box& box : download(device(), boxes.data(), 4)) EXPECT_NEAR(maxComponent(box.extent()), 2, 0.05);
}

TEST_P(Tracing, MoreThan65536InstancesKeepTheirIds) {
    const MeshId square = geometry().addMesh(makeSquare(0.4F));
    std::vector<Ray> rays;
    for (uint32_t i = 0; i < 70'000; ++i) {
        const Vec3 place = Triangle{i % 300, i / 300, 0}.as<float>();
        geometry().addObject({square, AffineD::translating(place.as<double>())});
        rays.push_back({place + Vec3{0.1F, 0, 1}, 0, {0, 0, -1}});
    }
    const std::vector<Hit> hits = intersect(scene(), rays);
    for (uint32_t i = 0; i < hits.size(); ++i) ASSERT_EQ(hits[i].object, ObjectId{i});
}

}  // namespace
}  // namespace rayloom::test
