#include "rayloom/render/renderer.h"

#include "rayloom/bvh/trace.h"
#include "rayloom/render/film.h"
#include "rayloom/render/path_kernels.h"

namespace rayloom {
namespace {

template <class Payload> struct QueueStorage {
    QueueStorage(Device& device, size_t capacity) : rays(device, capacity), payloads(device, capacity) {}

    RayQueue<Payload> withSize(uint32_t* size) const { return {rays.data(), payloads.data(), size}; }

    Buffer<Ray> rays;
    Buffer<Payload> payloads;
};

}  // namespace

void RenderSettings::validate() const {
    if (min(width, height) >= 1 && max(width, height) <= kMostPixelsASide && uint64_t{width} * height <= kMostPixels)
        return;
    throw Error(fmt::format("cannot render {}x{} pixels: each side must be 1 to {}, and the whole at most {}", width,
                            height, kMostPixelsASide, kMostPixels));
}

Renderer::Renderer(const Scene& scene)
    : scene_(&scene),
      device_(&scene.device()),
      albedoTable_(*device_, size_t{AlbedoTable::kSize} * AlbedoTable::kStride) {
    launch(*device_, "render/tables", square(AlbedoTable::kSize), IntegrateAlbedo{{albedoTable_.data()}});
    launch(*device_, "render/tables", AlbedoTable::kSize, AverageAlbedo{{albedoTable_.data()}});
}

void Renderer::setView(const Camera& camera, const RenderSettings& settings) {
    settings.validate();
    if (camera == camera_ && settings == settings_) return;
    if (const size_t count = size_t{settings.width} * settings.height; count != pixels_.size())
        pixels_ = {*device_, count};
    camera_ = camera;
    settings_ = settings;
    restart();
}

void Renderer::restart() {
    sceneVersion_ = scene_->version();
    samples_ = nextPixel_ = 0;
    pixels_.fill(0);
    centerHits_ = {};
}

void Renderer::restartIfStale() {
    if (pixelCount() == 0) throw Error("the renderer has no view yet");
    if (scene_->version() == 0) throw Error("the scene has not been committed yet");
    if (sceneVersion_ != scene_->version()) restart();
}

uint32_t Renderer::waveCapacity() const {
    // A path takes 216 bytes. A GPU needs millions to hide the ends of its launches.
    return device_->isCuda() ? static_cast<uint32_t>(min<size_t>(size_t{1} << 24, device_->info().memoryBytes / 4096))
                             : 1U << 16;
}

void Renderer::addSamples(uint32_t count) {
    restartIfStale();
    for (const uint32_t end = samples_ + count; samples_ < end;) addWave(end - samples_);
}

void Renderer::addWave(uint32_t mostSamples) {
    restartIfStale();
    if (mostSamples == 0) return;
    const Wave wave{nextPixel_, min(waveCapacity(), pixelCount() - nextPixel_), samples_,
                    clamp(waveCapacity() / pixelCount(), 1U, mostSamples)};
    const PathTracer tracer{scene_->flat(),   {albedoTable_.data()}, camera_,           settings_.width,
                            settings_.height, settings_.seed,        settings_.bounces, wave};
    traceWave(tracer);
    ++waves_;
    nextPixel_ = (nextPixel_ + wave.pixelCount) % pixelCount();
    if (nextPixel_ == 0) samples_ += wave.sampleCount;
}

void Renderer::traceWave(const PathTracer& tracer) {
    Device& device = *device_;
    const uint32_t count = tracer.wave.size();
    const uint32_t queuedRays = min(settings_.queuedRays, min(settings_.bounces, kNone - 1) + 1);
    const uint32_t spareCount = queuedRays > 0 ? count : 0;
    const std::array<QueueStorage<PathState>, 2> paths{{{device, count}, {device, spareCount}}};
    const QueueStorage<ShadowPayload> shadows(device, spareCount);
    const Buffer<Hit> hits(device, spareCount);
    const Buffer<Vec4> sums(device, count);
    // Each depth has its own two counters, so one fill serves the whole wave.
    const auto sizes = Buffer<uint32_t>::filled(device, size_t{2} * (queuedRays + 1), 0);
    const auto pathsAt = [&](size_t depth) { return paths[depth % 2].withSize(sizes.data() + 2 * depth); };

    launch(device, "render/camera", count, StartPaths{tracer, pathsAt(0)});
    for (uint32_t depth = 0; depth < queuedRays; ++depth) {
        const RayQueue<ShadowPayload> shadowQueue = shadows.withSize(pathsAt(depth).size + 1);
        const RayOrder order = depth == 0 ? RayOrder::Coherent : RayOrder::Scattered;
        const auto extend = [&]<bool Filters>() {
            bvh::trace(device, "render/extend", tracer.scene.trees, count, order,
                       ExtendJob<Filters>{{tracer.scene, pathsAt(depth)}, hits.data()});
        };
        const auto shadow = [&]<bool Filters>() {
            bvh::trace(device, "render/shadow", tracer.scene.trees, count, RayOrder::Scattered,
                       ShadowJob<Filters>{{tracer.scene, shadowQueue}, tracer.albedo, sums.data()});
        };
        tracer.scene.filtersHits ? extend.operator()<true>() : extend.operator()<false>();
        launchGroups(
            device, "render/shade", count,
            ShadeHits{tracer, depth, pathsAt(depth), hits.data(), pathsAt(depth + 1), shadowQueue, sums.data()});
        tracer.scene.filtersShadows ? shadow.operator()<true>() : shadow.operator()<false>();
    }
    if (queuedRays <= settings_.bounces)
        launch(device, "render/finish", count, FinishPaths{tracer, queuedRays, pathsAt(queuedRays), sums.data()});
    launch(device, "render/accumulate", tracer.wave.pixelCount,
           AccumulateWave{tracer.wave, sums.data(), pixels_.data()});
}

std::span<const std::byte> Renderer::readBytes(Aov aov) {
    restartIfStale();
    Device& device = *device_;
    const Buffer<uint32_t> words(device, size_t{pixelCount()} * channelCount(aov));
    if (words.bytes() > pinnedBytes_) {
        pinned_ = device.allocatePinned(words.bytes());
        pinnedBytes_ = words.bytes();
    }

    if (aov != Aov::Color) {
        const CenterRays rays{camera_, settings_.width, settings_.height};
        if (centerHits_.size() == 0) {
            centerHits_ = {device, pixelCount()};
            launch(device, "render/outputs", pixelCount(), TraceCenters{scene_->flat(), rays, centerHits_.data()});
        }
        launch(device, "render/outputs", pixelCount(),
               ResolveFeature{scene_->flat(), rays, centerHits_.data(), scene_->geometry().previousView(),
                              previousCamera_.value_or(camera_), aov, words.data()});
    } else {
        launch(device, "render/outputs", pixelCount(),
               ResolveColor{pixels_.data(), camera_.exposure, reinterpret_cast<Vec4*>(words.data())});
    }
    device.copy(pinned_.get(), words.data(), words.bytes());
    device.synchronize();
    return {pinned_.get(), words.bytes()};
}

}  // namespace rayloom
