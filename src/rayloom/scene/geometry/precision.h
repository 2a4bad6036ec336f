// When floats would lose too much of a mesh or a scene, for lying far from zero or for being squashed.
#pragma once

#include "rayloom/math/affine.h"

namespace rayloom {

/// Rounding to world space costs a small mesh far from the origin the bits that it has in its own space.
inline bool keepsPrecision(const Affine& transform, const Box& bounds) {
    constexpr float kMostLoss = 4096;
    return maxComponent(abs(transform.origin())) <= kMostLoss * maxComponent(transform.reach(bounds.magnitude()));
}

/// Whether a tree that was built under `baked` would show its rounding when moved to `transform`, as when something
/// that started out flat or tiny has grown.
inline bool magnifiesRounding(const Affine& baked, const AffineD& transform) {
    constexpr double kMostStretch = 16;
    const AffineD move = transform * baked.as<double>().inverse();
    return maxComponent(move.reach(Vec3d::all(1))) > kMostStretch;
}

/// Whether a tree that is built under `baked` is precise enough for wherever it may be moved.
inline bool suitsAnyTransform(const Affine& baked, const Box& bounds) {
    constexpr double kMostLoss = 256;
    const Vec3 inWorld = baked.reach(bounds.magnitude()) + abs(baked.origin());
    return maxComponent(baked.as<double>().inverse().reach(inWorld.as<double>())) <=
           kMostLoss * maxComponent(bounds.magnitude());
}

/// The zero to measure a box from: its centre, on each axis where that is more than `sizes` times its size away. It
/// keeps to `current` for as long as that is near.
inline Vec3 zeroFor(const Box& box, float sizes, Vec3 current) {
    const float near = sizes * maxComponent(box.extent());
    const auto along = [&](int axis) {
        const float center = box.center()[axis];
        if (box.isEmpty() || !(std::fabs(center) > near)) return 0.0F;
        return std::fabs(center - current[axis]) <= min(near, 0.25F * std::fabs(center)) ? current[axis] : center;
    };
    return {along(0), along(1), along(2)};
}

}  // namespace rayloom
