#include "rayloom/render/path/path_integrator.h"

#include "rayloom/device/launch.h"
#include "rayloom/render/path/extend.h"
#include "rayloom/render/path/shade_kernels.h"
#include "rayloom/render/queue_storage.h"
#include "rayloom/render/shadows.h"
#include "rayloom/scene/world/world_scene.h"

namespace rayloom {
namespace {

/// Queues each step once for all the wave's paths. `direct` may be null.
void traceWavefront(const RenderFrame& frame, const FlatScene& scene, const Wave& wave, DirectLighting* direct,
                    const Film& film) {
    Device& device = frame.device();
    const RenderSettings& settings = frame.settings;
    const PathTracer tracer{{scene, frame.albedo, {frame.views, wave, settings.seed}, settings.picking},
                            settings.bounces,
                            direct != nullptr};
    const uint32_t count = wave.size();
    const uint32_t queuedRays =
        clamp(settings.queuedRays, direct != nullptr ? 1U : 0U, min(settings.bounces, kNone - 1) + 1);
    const uint32_t spareCount = queuedRays > 0 ? count : 0;
    const std::array<QueueStorage<PathQueue>, 2> paths{{{device, count}, {device, spareCount}}};
    const QueueStorage<ShadowQueue> shadows(device, spareCount);
    const Buffer<Hit> hits(device, spareCount);
    const Buffer<Vec4> sums(device, count);
    const Buffer<float> rayStarts(device, spareCount);
    // One for the rays that each depth queues, after one for the camera's. The last is for those that skip the queues.
    const auto counters = Buffer<RayCounter>::filled(device, size_t{queuedRays} + 2, 0);
    const auto pathsAt = [&](size_t depth) { return paths[depth % 2].countedBy(counters.data() + depth); };

    startPaths(device, tracer.sensor, pathsAt(0));
    for (uint32_t depth = 0; depth < queuedRays; ++depth) {
        const PathQueue queue = pathsAt(depth);
        const PathQueue nextQueue = pathsAt(depth + 1);
        const ShadowQueue shadowQueue = shadows.countedBy(nextQueue.counter);
        extendPaths(device, scene, queue, count, depth == 0 ? RayOrder::Coherent : RayOrder::Scattered, hits.data());
        launchGroups(device, "render/shade", count,
                     ShadeHits{.tracer = tracer,
                               .depth = depth,
                               .queue = queue,
                               .hits = hits.data(),
                               .nextQueue = nextQueue,
                               .shadowQueue = shadowQueue,
                               .rayStarts = rayStarts.data(),
                               .sums = sums.data()});
        if (direct != nullptr && depth == 0) {
            direct->addDirectLight(tracer, queue.rays, hits.data(), sums.data());
        } else if (depth < settings.bounces) {
            traceShadows(device, scene, frame.albedo, shadowQueue, count, sums.data());
        }
    }
    if (queuedRays <= settings.bounces) {
        // On a GPU, even threads that find no work take their time.
        const uint32_t threads = min(count, 1U << 20);
        launch(device, "render/finish", threads,
               FinishPaths{.tracer = tracer,
                           .firstDepth = queuedRays,
                           .queue = pathsAt(queuedRays),
                           .sums = sums.data(),
                           .rayStarts = rayStarts.data(),
                           .laterRays = counters.data() + queuedRays + 1,
                           .stride = threads});
    }
    film.accumulate(wave, sums.data(), counters.span());
}

/// Each core takes a few pixels at a time to their paths' ends: as many as fit its cache, or fewer if that would leave
/// other cores idle.
void traceOnEachCore(const RenderFrame& frame, const FlatScene& scene, const Wave& whole, const Film& film) {
    const uint32_t paths = clamp(whole.size() / (4 * cpu::coreCount()), 64U, 2048U);
    const uint32_t pixelsEach = max(1U, paths / whole.sampleCount);
    cpu::forEachApart(divideUp(whole.pixelCount, pixelsEach), [&](uint32_t index) {
        Wave part = whole;
        part.firstPixel += index * pixelsEach;
        part.pixelCount = min(pixelsEach, whole.pixelCount - index * pixelsEach);
        traceWavefront(frame, scene, part, nullptr, film);
    });
}

}  // namespace

void PathIntegrator::addWave(const RenderFrame& frame, Film& film, uint32_t mostSamples) {
    Device& device = frame.device();
    // Each world has its own lights to sample, so a wave stays within one.
    const uint32_t* const worlds = frame.views.batch.worlds;
    const uint32_t span = worlds != nullptr ? frame.views.pixelsEach() : frame.views.pixelCount();
    const Wave wave = film.beginWave(frame.settings.firstSample,
                                     {.paths = waveCapacity(device), .samples = mostSamples, .span = span});
    std::optional<WorldScene> world;
    if (worlds != nullptr) world.emplace(*frame.scene, download(device, worlds + wave.firstPixel / span, 1).front());
    const FlatScene scene = world ? world->flat() : frame.scene->flat();
    device.isCuda() ? traceWavefront(frame, scene, wave, nullptr, film) : traceOnEachCore(frame, scene, wave, film);
    film.endWave(wave);
}

void PathIntegrator::traceIndirect(const RenderFrame& frame, const Wave& wave, DirectLighting& direct,
                                   const Film& film) {
    traceWavefront(frame, frame.scene->flat(), wave, &direct, film);
}

}  // namespace rayloom
