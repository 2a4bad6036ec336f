// Kernels that trace rays by themselves come in three kinds. On a GPU, code that a scene has no use for would still
// take registers from every ray.
#pragma once

#include "rayloom/bvh/traversal.h"
#include "rayloom/device/launch.h"
#include "rayloom/scene/surface.h"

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
        return bvh::traceRay<HitMode::Closest>(scene.trees, ray,
                                               [&](const Hit& hit) { return presenceAt(scene, hit) > 0; });
    } else {
        return bvh::traceRay<HitMode::Closest, Kind != Tracing::InPlace>(scene.trees, ray, bvh::EveryHit{});
    }
}

/// `launch`, for `Kernel<kind>{scene, arguments...}`.
template <template <Tracing> class Kernel, class... Arguments>
void launchTracing(Device& device, const char* name, size_t count, const FlatScene& scene,
                   const Arguments&... arguments) {
    const auto items = static_cast<uint32_t>(count);
    const auto onGpu = [&](auto& gpu) {
        if (scene.variesOpacity) return cuda::launchThreads(gpu, items, Kernel<Tracing::General>{scene, arguments...});
        if (scene.trees.hasTransforms || scene.worlds.trees.count > 0)
            return cuda::launchThreads(gpu, items, Kernel<Tracing::Instanced>{scene, arguments...});
        cuda::launchThreads(gpu, items, Kernel<Tracing::InPlace>{scene, arguments...});
    };
    dispatch(device, name, onGpu, [&] { cpu::launchThreads(items, Kernel<Tracing::General>{scene, arguments...}); });
}

}  // namespace rayloom

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a template.
#define CUDA_TRACING_KERNEL(Kernel)          \
    CUDA_KERNEL(Kernel<Tracing::InPlace>);   \
    CUDA_KERNEL(Kernel<Tracing::Instanced>); \
    CUDA_KERNEL(Kernel<Tracing::General>)
// NOLINTEND(bugprone-macro-parentheses)
