#include "rayloom/render/shadows.h"

#include "rayloom/bvh/traverse/trace.h"
#include "rayloom/device/buffer.h"
#include "rayloom/render/shadow_job.h"

namespace rayloom {

void traceShadows(Device& device, const FlatScene& scene, const AlbedoTable& albedo, const ShadowQueue& queue,
                  uint32_t mostRays, Vec4* sums) {
    const Buffer<uint32_t> doubtful(device, scene.filtersShadows ? mostRays : 0);
    const auto count = Buffer<uint32_t>::filled(device, scene.filtersShadows ? 1 : 0, 0);
    bvh::trace(device, "render/shadow", scene.bvh, mostRays, RayOrder::Scattered,
               ShadowJob<false>{scene, albedo, queue, sums, doubtful.data(), count.data()});
    bvh::trace(device, "render/shadow-again", scene.bvh, static_cast<uint32_t>(doubtful.size()), RayOrder::Scattered,
               ShadowJob<true>{scene, albedo, queue, sums, doubtful.data(), count.data()});
}

}  // namespace rayloom
