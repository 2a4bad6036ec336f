// Batched ray queries. Rays and results are in device memory, and the work is queued.
#pragma once

#include "rayloom/bvh/trace.h"

namespace rayloom::bvh {

/// The closest hit of each ray. Every triangle counts, whatever its material.
void intersect(Device& device, const TreesView& trees, std::span<const Ray> rays, std::span<Hit> hits,
               RayOrder order = RayOrder::Scattered);

/// 1 for each ray that hits anything, and 0 for the rest.
void occluded(Device& device, const TreesView& trees, std::span<const Ray> rays, std::span<uint8_t> results,
              RayOrder order = RayOrder::Scattered);

template <HitMode Mode> struct QueryJob {
    static constexpr HitMode kMode = Mode;
    static constexpr bool kFilters = false;
    using Result = std::conditional_t<Mode == HitMode::Closest, Hit, uint8_t>;

    std::span<const Ray> rays;
    Result* results;

    HOST_DEVICE uint32_t count() const { return static_cast<uint32_t>(rays.size()); }
    HOST_DEVICE Ray ray(uint32_t i) const { return loadRecord(&rays[i]); }

    HOST_DEVICE void finish(uint32_t i, const Hit& hit) const {
        if constexpr (Mode == HitMode::Closest) {
            results[i] = hit;
        } else {
            results[i] = hit.found() ? 1 : 0;
        }
    }
};

}  // namespace rayloom::bvh
