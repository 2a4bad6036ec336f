#pragma once

#include "rayloom/device/device.h"
#include "rayloom/render/queues.h"
#include "rayloom/scene/flat_scene.h"
#include "rayloom/shading/albedo_table.h"

namespace rayloom {

/// Adds the light of each ray that gets through to its path's sum. A path may have one ray in the queue.
void traceShadows(Device& device, const FlatScene& scene, const AlbedoTable& albedo, const ShadowQueue& queue,
                  uint32_t mostRays, Vec4* sums);

}  // namespace rayloom
