// Batched ray queries. Rays and results are in device memory, and the work is queued. Every triangle counts, whatever
// its material.
#pragma once

#include "rayloom/bvh/traverse/query_jobs.h"
#include "rayloom/device/device.h"

namespace rayloom::bvh {

/// The closest hit of each ray.
void intersect(Device& device, const SceneBvhView& bvh, const RayBatch& rays, const HitBatch& hits, RayOrder order);
void intersect(Device& device, const SceneBvhView& bvh, std::span<const Ray> rays, std::span<Hit> hits,
               RayOrder order = RayOrder::Scattered);

/// 1 for each ray that hits anything, and 0 for the rest.
void occluded(Device& device, const SceneBvhView& bvh, const RayBatch& rays, uint8_t* results, RayOrder order);
void occluded(Device& device, const SceneBvhView& bvh, std::span<const Ray> rays, std::span<uint8_t> results,
              RayOrder order = RayOrder::Scattered);

/// `countCrossings` for each ray.
void countHits(Device& device, const SceneBvhView& bvh, const RayBatch& rays, uint32_t* counts);

}  // namespace rayloom::bvh
