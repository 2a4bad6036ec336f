// What only the C++ library has. tests/python goes through the rest.
#include "rayloom/api/scene_parts.h"
#include "rayloom/rayloom.h"
#include "rayloom/trace.h"
#include "support/scenes.h"

namespace rayloom::test {
namespace {

using Library = OnEachDevice;
ON_EACH_DEVICE(Library);

Scene cubeOn(const std::string& device) {
    Scene scene(device);
    const Mesh cube = makeCube();
    scene.addObject(scene.addMesh(cube.points, cube.triangles));
    return scene;
}

TEST_P(Library, AQueryNeedsACommit) {
    Scene scene = cubeOn(GetParam());
    const Rays rays{Vec3{0, 0, 3}, Vec3{0, 0, -1}};
    EXPECT_THROW(scene.intersect(rays), Error);
    scene.commit();
    EXPECT_FLOAT_EQ(scene.intersect(rays).t.as<float>()[0], 2);
}

TEST_P(Library, RecordsAndColumnsInDeviceMemoryGiveTheSameHits) {
    Scene scene = cubeOn(GetParam());
    scene.commit();
    Random random(1);
    Device& own = scene.parts().device();
    const Buffer<Ray> rays(own, randomRays(random, 1000, 2));
    const Buffer<Hit> hits(own, rays.size());
    scene.intersect(rays.span(), hits.span());

    Rays columns{Array(&rays.data()->origin, rays.size(), scene.device().gpu),
                 Array(&rays.data()->direction, rays.size(), scene.device().gpu)};
    columns.tMin = Array(&rays.data()->tMin, rays.size(), scene.device().gpu);
    columns.tMax = Array(&rays.data()->tMax, rays.size(), scene.device().gpu);
    columns.tMin.strides = columns.tMax.strides = {8};
    columns.origins.strides = columns.directions.strides = {8, 1};
    const Hits found = scene.intersect(columns);
    EXPECT_EQ(found.t.gpu, scene.device().gpu);
    const Array t = scene.toHost(found.t);
    EXPECT_TRUE(std::ranges::equal(t.as<float>(), hits.download(), {}, {}, &Hit::t));
    EXPECT_GT(std::ranges::count_if(t.as<float>(), [](float each) { return each < kInfinity; }), 200);
}

TEST(OwnCode, TracesASceneAndBoxesOnTheCpu) {
    Scene scene = cubeOn("cpu");
    scene.commit();
    const Ray ray{.origin = {0.1F, 0.2F, 3}, .direction = {0, 0, -1}};
    EXPECT_FLOAT_EQ(closestHit(scene.trees(), ray).t, 2);
    EXPECT_FLOAT_EQ(closestHit(scene.trees(), ray, [](const Hit& hit) { return hit.t > 3; }).t, 4);
    EXPECT_TRUE(isOccluded(scene.trees(), ray));
    EXPECT_EQ(countHits(scene.trees(), ray), 2);

    rayloom::BoxTree tree("cpu");
    tree.build(std::vector<Box>{{{5, 5, 5}, {6, 6, 6}}, {{0, 0, 0}, {1, 1, 1}}});
    std::vector<uint32_t> met;
    forEachBox(tree.view(), ray, [&](uint32_t index) { met.push_back(index); });
    EXPECT_EQ(met, std::vector<uint32_t>{1});
}

}  // namespace
}  // namespace rayloom::test
