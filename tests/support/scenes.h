// Small scenes, and a slow, sure way to trace them.
#pragma once

#include "rayloom/scene/scene_store.h"
#include "support/on_each_device.h"

namespace rayloom::test {

/// From -1 to 1, facing outward.
Mesh makeCube();
/// From -`half` to `half` in X and Y, facing +Z.
Mesh makeSquare(float half = 1);
/// Loose triangles of about `size`, within -1 to 1, not indexed.
Mesh makeSoup(Random& random, size_t triangles, float size);
/// A rough sheet of `2 * side * side` triangles, some of them out of order.
Mesh makeTerrain(Random& random, uint32_t side);

/// Turned, unevenly scaled, sometimes mirrored, and moved by up to `reach`.
AffineD randomTransform(Random& random, float reach);
/// From within twice `reach` of the origin, through points within it.
std::vector<Ray> randomRays(Random& random, size_t count, float reach);

ObjectId addObject(SceneStore& scene, Mesh mesh, const AffineD& transform = AffineD::identity(),
                   BindingId binding = BindingId::None);

/// Both commit first.
std::vector<Hit> intersect(SceneStore& scene, std::span<const Ray> rays);
std::vector<uint8_t> occluded(SceneStore& scene, std::span<const Ray> rays);

/// Checks closest hits and any-hit answers against every triangle in double. A ray within rounding of an edge may go
/// either way.
::testing::AssertionResult matchesBruteForce(SceneStore& scene, std::span<const Ray> rays);

/// A suite with an empty scene on each device.
class WithScene : public OnEachDevice {
protected:
    SceneStore& scene() {
        if (!scene_) scene_ = std::make_unique<SceneStore>(sharedDevice());
        return *scene_;
    }
    Geometry& geometry() { return scene().geometry(); }
    void clearScene() { scene_.reset(); }

private:
    std::unique_ptr<SceneStore> scene_;
};

}  // namespace rayloom::test
