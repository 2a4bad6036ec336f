#pragma once

#include "rayloom/scene/scene_store.h"

namespace rayloom::bench {

/// A scene in the form that suits a peer best: one mesh in world space or, where that would be too large, instances.
class PeerGeometry {
public:
    explicit PeerGeometry(const SceneStore& scene);

    struct Instance {
        Affine transform;
        uint32_t mesh;
    };

    /// All indexed. Each has a spare point at the end, since Embree reads 16 bytes at a time.
    std::vector<Mesh> meshes;
    /// If not `isInstanced`, one of the one mesh, in place.
    std::vector<Instance> instances;
    bool isInstanced;

    /// From a peer's numbers to Rayloom's ids.
    Hit translate(float t, Vec2 uv, uint32_t instance, uint32_t triangle) const;

private:
    std::vector<ObjectId> objects_;
    /// Of each object within the one mesh.
    std::vector<uint32_t> firstTriangles_;
};

}  // namespace rayloom::bench
