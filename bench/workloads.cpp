#include <tbb/parallel_for.h>

#include "engine.h"
#include "rayloom/bvh/traverse/queries.h"

namespace rayloom::bench {
namespace {

/// In tiles of 8 by 4 pixels.
std::vector<Ray> primaryRays(const Camera& camera, uint32_t width, uint32_t height) {
    std::vector<Ray> rays(size_t{width} * height);
    tbb::parallel_for(0U, width * height, [&](uint32_t i) {
        const uint32_t tile = i / 32;
        const uint32_t pixel = (tile / (width / 8) * 4 + i % 32 / 8) * width + tile % (width / 8) * 8 + i % 8;
        rays[i] = camera.ray(positionInPicture(pixel, {0.5F, 0.5F}, width, height));
    });
    return rays;
}

/// One cosine-distributed ray from each hit, in the order of the hits.
std::vector<Ray> bounceRays(const SceneStore& scene, std::span<const Ray> incoming, float offset, uint32_t seed) {
    Device& device = scene.device();
    const Buffer<Hit> found(device, incoming.size());
    bvh::intersect(device, scene.flat().bvh, Buffer<Ray>(device, incoming).span(), found.span());
    const std::vector<Hit> hits = found.download();

    std::vector<Ray> rays(hits.size());
    tbb::parallel_for(size_t{0}, hits.size(), [&](size_t i) {
        if (!hits[i].found()) return;
        const Object& object = scene.geometry().object(hits[i].object);
        Vec3 normal = normalizeOr(
            object.transform.normal(scene.geometry().mesh(object.mesh).areaVector(hits[i].triangle)).as<float>(),
            -incoming[i].direction);
        if (dot(normal, incoming[i].direction) > 0) normal = -normal;
        const uint32_t bits = hash(seed, static_cast<uint32_t>(i));
        rays[i] = {.origin = incoming[i].origin + incoming[i].direction * hits[i].t + normal * offset,
                   .direction =
                       Frame::around(normal).toWorld(sampleCosineHemisphere({unitFloat(bits), unitFloat(hash(bits))}))};
    });
    std::erase_if(rays, [](const Ray& ray) { return ray.direction == Vec3{}; });
    return rays;
}

}  // namespace

std::vector<Workload> makeWorkloads(const SceneStore& scene, const Camera& camera, uint32_t width, uint32_t height) {
    const float diagonal = length(scene.geometry().bounds().extent());
    std::vector<Workload> workloads;
    workloads.push_back({"primary", primaryRays(camera, width, height), HitMode::Closest, RayOrder::Coherent});
    workloads.push_back(
        {"bounce1", bounceRays(scene, workloads[0].rays, 1e-5F * diagonal, 1), HitMode::Closest, RayOrder::Scattered});
    workloads.push_back(
        {"bounce2", bounceRays(scene, workloads[1].rays, 1e-5F * diagonal, 2), HitMode::Closest, RayOrder::Scattered});
    workloads.push_back({"occlusion", workloads[1].rays, HitMode::Any, RayOrder::Scattered});
    for (Ray& ray : workloads.back().rays) ray.tMax = 0.1F * diagonal;
    return workloads;
}

}  // namespace rayloom::bench
