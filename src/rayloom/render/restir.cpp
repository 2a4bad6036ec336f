#include "rayloom/render/restir.h"

#include "rayloom/device/launch.h"
#include "rayloom/render/restir_kernels.h"
#include "rayloom/render/shadows.h"

namespace rayloom {

struct Restir::Buffers {
    Buffer<Reservoir> current, previous;
};

Restir::Restir(const SceneStore& scene, uint32_t pixelCount)
    : scene_(&scene), reservoirs_(new Buffers{{scene.device(), pixelCount}, {scene.device(), pixelCount}}) {}

Restir::~Restir() = default;

void Restir::addDirectLight(const PathTracer& tracer, const Ray* rays, const Hit* hits, uint32_t* waveSize,
                            Vec4* sums) {
    Device& device = scene_->device();
    History history{};
    if (passes_ > 0 && tracer.settings.reuse.history > 0) {
        history = {reservoirs_->previous.data(), camera_,
                   sceneVersion_ == scene_->version() ? GeometryView{} : positions_.view(), sources_->view(),
                   environmentVersion_ == scene_->lights().environmentVersion()};
    }
    const FirstHits first{tracer, rays, hits, passes_};
    const uint32_t count = tracer.wave.size();
    launch(device, "render/resample", count, ResampleInTime{first, history, reservoirs_->current.data()});

    const size_t runs = tracer.settings.reuse.neighbors + 1;
    const QueueStorage<ShadowPayload> shadows(device, runs * count);
    launch(device, "render/reuse", count,
           ReuseNeighbors{first, reservoirs_->current.data(), shadows.withSize(waveSize)});
    for (size_t run = 0; run < runs; ++run)
        traceShadows(device, tracer.scene, tracer.albedo, shadows.withSize(waveSize, run * count), count, sums);
}

void Restir::endPass(const Camera& camera) {
    if (sceneVersion_ != scene_->version()) positions_ = scene_->geometry().copyPositions();
    std::swap(reservoirs_->current, reservoirs_->previous);
    ++passes_;
    camera_ = camera;
    sceneVersion_ = scene_->version();
    sources_ = scene_->lights().sources();
    environmentVersion_ = scene_->lights().environmentVersion();
}

std::vector<uint32_t> Restir::historyLengths() const {
    std::vector<uint32_t> lengths;
    if (passes_ == 0) return lengths;
    for (const Reservoir& reservoir : reservoirs_->previous.download()) lengths.push_back(reservoir.site.confidence);
    return lengths;
}

}  // namespace rayloom
