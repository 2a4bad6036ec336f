#include "rayloom/render/wavefront.h"

#include "rayloom/bvh/trace.h"
#include "rayloom/render/film.h"
#include "rayloom/render/path_kernels.h"
#include "rayloom/render/shadows.h"

namespace rayloom {
namespace {

void traceTogether(Device& device, const PathTracer& tracer, Restir* restir, PixelSum* pixels, RenderStats* tally) {
    const RenderSettings& settings = tracer.settings;
    const bool resamples = restir != nullptr;
    const uint32_t count = tracer.wave.size();
    const uint32_t queuedRays = clamp(settings.queuedRays, resamples ? 1U : 0U, min(settings.bounces, kNone - 1) + 1);
    const uint32_t spareCount = queuedRays > 0 ? count : 0;
    const std::array<QueueStorage<PathState>, 2> paths{{{device, count}, {device, spareCount}}};
    const QueueStorage<ShadowPayload> shadows(device, spareCount);
    const Buffer<Hit> hits(device, spareCount);
    const Buffer<Vec4> sums(device, count);
    // One fill serves the whole wave. Each depth has two counters: for the shadow rays of the depth before, and for its
    // own paths. The very first counts the rays that go through no queue.
    const auto sizes = Buffer<uint32_t>::filled(device, size_t{2} * (queuedRays + 1), 0);
    const auto pathsAt = [&](size_t depth) { return paths[depth % 2].withSize(sizes.data() + 2 * depth + 1); };
    // On a GPU, even threads that find no work take their time.
    const uint32_t stride = min(count, 1U << 20);

    launch(device, "render/camera", count, StartPaths{tracer, pathsAt(0)});
    for (uint32_t depth = 0; depth < queuedRays; ++depth) {
        const RayQueue<PathState> queue = pathsAt(depth);
        const RayQueue<ShadowPayload> shadowQueue = shadows.withSize(queue.size + 1);
        const auto extend = [&]<bool Filters>() {
            bvh::trace(device, "render/extend", tracer.scene.trees, count,
                       depth == 0 ? RayOrder::Coherent : RayOrder::Scattered,
                       ExtendJob<Filters>{tracer.scene, queue, hits.data()});
        };
        tracer.scene.filtersHits ? extend.operator()<true>() : extend.operator()<false>();
        launchGroups(device, "render/shade", count,
                     ShadeHits{tracer, depth, queue, hits.data(), pathsAt(depth + 1), shadowQueue,
                               reinterpret_cast<uint64_t*>(shadowQueue.size), sums.data()});
        if (resamples && depth == 0) {
            restir->addDirectLight(tracer, queue.rays, hits.data(), queue.size, sums.data());
        } else if (depth < settings.bounces) {
            traceShadows(device, tracer.scene, tracer.albedo, shadowQueue, count, sums.data());
        }
    }
    if (const RayQueue<PathState> rest = pathsAt(queuedRays); queuedRays <= settings.bounces)
        launch(device, "render/finish", stride,
               FinishPaths{tracer, queuedRays, rest, sums.data(), sizes.data(), stride});
    launch(device, "render/accumulate", tracer.wave.pixelCount,
           AccumulateWave{tracer.wave, sums.data(), sizes.span(), pixels, tally});
}

}  // namespace

void traceWave(Device& device, const PathTracer& tracer, Restir* restir, PixelSum* pixels, RenderStats* tally) {
    if (device.isCuda() || restir != nullptr) return traceTogether(device, tracer, restir, pixels, tally);
    // Each core takes a few pixels at a time to their paths' ends: as many as fit its cache, or fewer if that would
    // leave other cores idle.
    const Wave& whole = tracer.wave;
    const uint32_t paths = clamp(whole.size() / (4 * cpu::coreCount()), 64U, 2048U);
    const uint32_t pixelsEach = max(1U, paths / whole.sampleCount);
    cpu::forEachApart(divideUp(whole.pixelCount, pixelsEach), [&](uint32_t index) {
        PathTracer part = tracer;
        part.wave.firstPixel += index * pixelsEach;
        part.wave.pixelCount = min(pixelsEach, whole.pixelCount - index * pixelsEach);
        traceTogether(device, part, nullptr, pixels, tally);
    });
}

}  // namespace rayloom
