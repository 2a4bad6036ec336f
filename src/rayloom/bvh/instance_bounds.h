#pragma once

#include "rayloom/bvh/instance.h"

namespace rayloom::bvh {

/// The world bounds of a tree's root under an instance's transform: child by child, which is tighter than as one box.
RAYLOOM_HD Box instanceBounds(const Instance& instance, const Node& root) {
    const Box whole = root.bounds();
    if (whole.isEmpty()) return whole;
    const Affine toWorld = instance.worldToBlas.as<double>().inverse().as<float>();
    Box box = Box::empty();
    RAYLOOM_UNROLL
    for (int slot = 0; slot < kWidth; ++slot) box.grow(transformBox(toWorld, root.childBounds(slot)));
    // Covers the rounding of this transform, and that of a ray's on its way in.
    const Vec3 localError = whole.magnitude() + instance.worldToBlas.reach(box.magnitude());
    return emptyUnlessInRange(box.padded(toWorld.reach(localError) * 0x1p-21F));
}

/// Of an instance with its `root` filled in.
RAYLOOM_HD Box boundsOf(const Instance& instance, const Node* nodes) {
    if (instance.placement == Placement::Absent) return Box::empty();
    const Node& root = nodes[instance.root];
    return instance.placement == Placement::InPlace ? root.bounds() : instanceBounds(instance, root);
}

}  // namespace rayloom::bvh
