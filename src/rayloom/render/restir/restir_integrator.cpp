#include "rayloom/render/restir/restir_integrator.h"

#include "rayloom/device/launch.h"
#include "rayloom/render/queue_storage.h"
#include "rayloom/render/restir/restir_kernels.h"
#include "rayloom/render/shadows.h"

namespace rayloom {

struct RestirIntegrator::Reservoirs {
    uint32_t width, height;
    Buffer<Reservoir> current, previous;
};

RestirIntegrator::RestirIntegrator(TraceWave traceIndirect) : traceIndirect_(traceIndirect) {}
RestirIntegrator::~RestirIntegrator() = default;

uint32_t RestirIntegrator::waveCapacity(const Device& device) const {
    // A pixel finds its neighbours only within its wave.
    return device.isCuda() ? Integrator::waveCapacity(device) : 1U << 21;
}

void RestirIntegrator::addWave(const RenderFrame& frame, Film& film, uint32_t /*mostSamples*/) {
    Device& device = frame.device();
    const Views& views = frame.views;
    if (!reservoirs_ || reservoirs_->width != views.width || reservoirs_->height != views.height) {
        passes_ = 0;
        reservoirs_.reset();
        reservoirs_ = std::make_unique<Reservoirs>(
            Reservoirs{views.width, views.height, {device, views.pixelCount()}, {device, views.pixelCount()}});
    }
    frame_ = &frame;
    const Wave wave = film.beginWave(frame.settings.firstSample,
                                     {.paths = waveCapacity(device), .samples = 1, .span = views.pixelCount()});
    traceIndirect_(frame, wave, *this, film);
    film.endWave(wave);
    if (film.isEven()) endPass();
}

const Reservoir* RestirIntegrator::history() const { return passes_ > 0 ? reservoirs_->previous.data() : nullptr; }

void RestirIntegrator::addDirectLight(const WaveContext& context, const Ray* rays, const Hit* hits, Vec4* sums) {
    const SceneStore& scene = *frame_->scene;
    Device& device = scene.device();
    const Reuse reuse = frame_->settings.reuse;
    History past{};
    if (history() != nullptr && reuse.history > 0) {
        past = {.reservoirs = history(),
                .camera = camera_,
                .geometry = sceneVersion_ == scene.version() ? GeometryView{} : positions_.view(),
                .emitters = emitters_->view(),
                .sameEnvironments = environmentVersion_ == scene.lights().environmentVersion()};
    }
    const FirstHits first{context, reuse, rays, hits, passes_};
    const uint32_t count = context.wave().size();
    launch(device, "render/resample", count, TemporalReuse{first, past, reservoirs_->current.data()});

    const size_t runs = reuse.neighbors + 1;
    const QueueStorage<ShadowQueue> shadows(device, runs * count);
    const Buffer<RayCounter> counter(device, 1);
    launch(device, "render/reuse", count,
           SpatialReuse{first, reservoirs_->current.data(), shadows.countedBy(counter.data())});
    for (size_t run = 0; run < runs; ++run)
        traceShadows(device, context.scene, context.albedo, shadows.countedBy(counter.data(), run * count), count,
                     sums);
}

void RestirIntegrator::endPass() {
    const SceneStore& scene = *frame_->scene;
    if (sceneVersion_ != scene.version()) positions_ = scene.geometry().copyPositions();
    std::swap(reservoirs_->current, reservoirs_->previous);
    ++passes_;
    camera_ = frame_->views.camera;
    sceneVersion_ = scene.version();
    emitters_ = scene.lights().emitters();
    environmentVersion_ = scene.lights().environmentVersion();
}

}  // namespace rayloom
