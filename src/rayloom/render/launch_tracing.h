#pragma once

#include "rayloom/device/launch.h"
#include "rayloom/render/tracing_kind.h"

namespace rayloom {

/// `launch`, for `Kernel<kind>{scene, arguments...}`.
template <template <Tracing> class Kernel, class... Arguments>
void launchTracing(Device& device, const char* name, size_t count, const FlatScene& scene,
                   const Arguments&... arguments) {
    const auto items = static_cast<uint32_t>(count);
    const auto onGpu = [&](auto& gpu) {
        if (scene.variesOpacity) return cuda::launchThreads(gpu, items, Kernel<Tracing::General>{scene, arguments...});
        if (scene.bvh.hasTransforms || scene.worlds.tlases.count > 0)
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
