// Kernels that trace rays by themselves come in three kinds. On a GPU, code that a scene has no use for would still
// take registers from every ray.
#pragma once

#include "rayloom/bvh/traverse/traversal.h"
#include "rayloom/shading/transparency.h"

namespace rayloom {

enum class Tracing : uint8_t {
    /// No object has a transform, and no opacity varies.
    InPlace,
    /// No opacity varies.
    Instanced,
    General
};

/// The closest hit that is not in a hole of a cut-out.
template <Tracing Kind> RAYLOOM_HD Hit firstSurface(const FlatScene& scene, const Ray& ray) {
    if constexpr (Kind == Tracing::General) {
        return bvh::traceRay<HitMode::Closest>(scene.bvh, ray,
                                               [&](const Hit& hit) { return presenceAt(scene, hit) > 0; });
    } else {
        return bvh::traceRay<HitMode::Closest, Kind != Tracing::InPlace>(scene.bvh, ray, bvh::EveryHit{});
    }
}

}  // namespace rayloom
