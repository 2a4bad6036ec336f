#pragma once

#include "rayloom/bvh/build/box_tree.h"
#include "rayloom/scene/flat_scene.h"
#include "rayloom/scene/light/light_tree.h"

namespace rayloom {

/// The emitters as of one commit. They never change, and sampling them roughly needs nothing else of the scene.
class Emitters {
public:
    static constexpr size_t kMostEmitters = size_t{1} << 28;

    Emitters() = default;
    /// `lights` is by id, and `offsets` as in the view. The scene's own lights are not read.
    Emitters(Device& device, const FlatScene& scene, std::span<const FlatLight> lights,
             std::span<const EmitterOffsets> offsets);

    EmittersView view() const;
    /// Those that are not black, and have an area.
    size_t litTriangleCount() const { return litTriangleCount_; }
    size_t litSphereCount() const { return litSphereCount_; }
    size_t bytes() const;

private:
    Buffer<LightRecord> analytic_;
    Buffer<uint32_t> distant_;
    Buffer<EmissiveTriangle> triangles_;
    Buffer<EmissiveSphere> spheres_;
    Buffer<EmitterOffsets> offsets_;
    size_t litTriangleCount_ = 0;
    size_t litSphereCount_ = 0;
    LightTree tree_;
    bvh::BoxTree hittable_;
};

}  // namespace rayloom
