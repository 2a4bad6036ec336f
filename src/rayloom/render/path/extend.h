#pragma once

#include "rayloom/device/device.h"
#include "rayloom/render/path/path_state.h"
#include "rayloom/scene/flat_scene.h"
#include "rayloom/sensor/wave_sensor.h"

namespace rayloom {

/// Fills the queue with a wave's camera rays.
void startPaths(Device& device, const WaveSensor& sensor, const PathQueue& queue);
/// Finds the hit of each ray in the queue, which has at most `mostRays`.
void extendPaths(Device& device, const FlatScene& scene, const PathQueue& queue, uint32_t mostRays, RayOrder order,
                 Hit* hits);

}  // namespace rayloom
