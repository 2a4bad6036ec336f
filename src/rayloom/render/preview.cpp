#include "rayloom/render/preview.h"

#include "rayloom/render/first_hits.h"
#include "rayloom/render/preview_shading.h"

namespace rayloom {

void Preview::updateSky() {
    Device& device = scene_->device();
    const std::span<const EnvironmentRecord> environments = scene_->lights().view().environments;
    plainSky_ = {};
    bool varies = false;
    for (const EnvironmentRecord& record : download(device, environments.data(), environments.size())) {
        plainSky_ += record.radiance;
        varies |= record.texture != TextureId::None;
    }
    skyMaps_ = {device, varies ? size_t{Sky::kLevels} * Sky::kWidth * Sky::kHeight : 0};
    const Buffer<SkyPatch> patches(device, varies ? SkyPatch::kColumns * SkyPatch::kRows : 0);
    launch(device, "preview/sky", patches.size(), GatherSky{environments, scene_->textures().data(), patches.data()});
    launch(device, "preview/sky", skyMaps_.size() / Sky::kLevels, BlurSky{patches.span(), skyMaps_.data()});
    environmentVersion_ = scene_->lights().environmentVersion();
}

void Preview::shade(const Views& views, const RenderSettings& settings, const AlbedoTable& albedo,
                    const Hit* centerHits, const ColorOutput& out) {
    Device& device = scene_->device();
    const Lights& lights = scene_->lights();
    if (environmentVersion_ != lights.environmentVersion()) updateSky();
    if (sources_ != lights.sources()) {
        keys_ = std::make_shared<Buffer<KeyLight>>(device, findKeyLights(*scene_));
        sources_ = lights.sources();
    }

    const FlatScene scene = scene_->flat();
    const size_t count = views.batch.count;
    const auto keysEach = static_cast<uint32_t>(keys_->size());
    const Buffer<KeyLight> keys(device, count * keysEach);
    const Buffer<ProbeRay> probes(device, count * ProbeRay::kCount);
    const Buffer<Surroundings> surroundings(device, count);
    launch(device, "preview/lights", keys.size(), PlaceKeyLights{scene, views, keys_->span(), keys.data()});
    launch(device, "preview/probes", probes.size(), TraceProbes{scene, views, keys.data(), keysEach, probes.data()});
    launchGroups(device, "preview/probes", count * kLanes,
                 SumProbes{probes.data(), lights.usesFallback(), surroundings.data()});
    const PreviewLighting lighting{albedo, keys.data(), keysEach, surroundings.data(), {plainSky_, skyMaps_.data()}};

    const uint32_t side = settings.supersampling;
    const uint32_t passes = side * side;
    const Buffer<Hit> hits(device, passes > 1 ? views.pixelCount() : 0);
    const Buffer<Vec4> sums(device, hits.size());
    // A GPU takes a tenth of a second over this many points, so waiting for it then costs nothing.
    const uint32_t passesBetweenChecks = max(1U, (1U << 28) / views.pixelCount());
    for (uint32_t pass = 0; pass < passes; ++pass) {
        if (pass > 0 && pass % passesBetweenChecks == 0 && InterruptionScope::isActive()) {
            device.synchronize();
            InterruptionScope::check();
        }
        const Vec2 within = positionInPicture(pass, pixelCenter(), side, side);
        if (passes > 1) findFirstHits(*scene_, views, within, settings.firstHit, hits.data());
        launchTracing<ShadePreview>(device, "preview/shade", views.tiledCount(), scene, views, lighting, within,
                                    passes > 1 ? hits.data() : centerHits, pass, passes, sums.data(), out);
    }
}

}  // namespace rayloom
