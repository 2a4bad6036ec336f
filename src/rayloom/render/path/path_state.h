#pragma once

#include "rayloom/render/queues.h"
#include "rayloom/shading/receiver.h"

namespace rayloom {

/// What a path carries along a ray. Passing straight through a thin-walled surface makes no vertex: `pdf` and `vertex`
/// stay as they were, since light sampling reaches what lies beyond it too.
struct alignas(16) PathState {
    Vec3 throughput;
    /// The density with which the ray's direction was chosen; infinite if light sampling could not have chosen it.
    float pdf;
    /// Within the wave.
    uint32_t path : 31;
    /// Whether the ray starts past its vertex. That is rare, so how far is kept elsewhere.
    uint32_t startsPastVertex : 1;
    /// The index of refraction here over that at the camera.
    BFloat16 eta;
    /// The width of the path's cone where the ray starts.
    BFloat16 coneWidth;
    /// Where the path last scattered.
    Reception vertex;

    static RAYLOOM_HD PathState start(uint32_t path, const Ray& cameraRay) {
        return {.throughput = Vec3::all(cameraRay.direction != Vec3{} ? 1.0F : 0.0F),
                .pdf = kInfinity,
                .path = path,
                .eta = BFloat16::nearest(1),
                .vertex = {.links = Membership::None}};
    }
};
static_assert(sizeof(PathState) == 32);

using PathQueue = RayQueue<PathState, &RayCounts::extension>;

}  // namespace rayloom
