#include "rayloom/render/path/extend.h"

#include "rayloom/bvh/traverse/trace.h"
#include "rayloom/render/path/extend_kernels.h"

namespace rayloom {

void startPaths(Device& device, const WaveSensor& sensor, const PathQueue& queue) {
    launch(device, "render/camera", sensor.wave.size(), StartPaths{sensor, queue});
}

void extendPaths(Device& device, const FlatScene& scene, const PathQueue& queue, uint32_t mostRays, RayOrder order,
                 Hit* hits) {
    const auto extend = [&](const auto& job) { bvh::trace(device, "render/extend", scene.bvh, mostRays, order, job); };
    scene.filtersHits ? extend(ExtendJob<true>{scene, queue, hits}) : extend(ExtendJob<false>{scene, queue, hits});
}

}  // namespace rayloom
