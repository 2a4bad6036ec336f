#include "rayloom/render/preview/preview_integrator.h"

#include "rayloom/render/launch_tracing.h"
#include "rayloom/render/preview/find_key_lights.h"
#include "rayloom/render/preview/preview_shading.h"
#include "rayloom/render/raster/first_hits.h"

namespace rayloom {

void PreviewIntegrator::updateSky(const SceneStore& store) {
    Device& device = store.device();
    const std::span<const EnvironmentRecord> environments = store.lights().view().environments;
    plainSky_ = {};
    bool varies = false;
    for (const EnvironmentRecord& record : download(device, environments.data(), environments.size())) {
        plainSky_ += record.radiance;
        varies |= record.texture != TextureId::None;
    }
    skyMaps_ = {device, varies ? size_t{Sky::kLevels} * Sky::kWidth * Sky::kHeight : 0};
    const Buffer<SkyPatch> patches(device, varies ? SkyPatch::kColumns * SkyPatch::kRows : 0);
    launch(device, "preview/sky", patches.size(), GatherSky{environments, store.textures().data(), patches.data()});
    launch(device, "preview/sky", skyMaps_.size() / Sky::kLevels, BlurSky{patches.span(), skyMaps_.data()});
    environmentVersion_ = store.lights().environmentVersion();
}

void PreviewIntegrator::writeColor(const RenderFrame& frame, Film& film, const ColorOutput& out) {
    const SceneStore& store = *frame.scene;
    const Views& views = frame.views;
    Device& device = store.device();
    const Lights& lights = store.lights();
    if (environmentVersion_ != lights.environmentVersion()) updateSky(store);
    if (emitters_ != lights.emitters()) {
        keys_ = std::make_shared<Buffer<KeyLight>>(device, findKeyLights(store));
        emitters_ = lights.emitters();
    }

    const FlatScene scene = store.flat();
    const size_t count = views.batch.count;
    const auto keysEach = static_cast<uint32_t>(keys_->size());
    const Buffer<KeyLight> keys(device, count * keysEach);
    const Buffer<ProbeRay> probeRays(device, count * ProbeRay::kCount);
    const Buffer<LightProbe> probes(device, count);
    launch(device, "preview/lights", keys.size(), PlaceKeyLights{scene, views, keys_->span(), keys.data()});
    launch(device, "preview/probes", probeRays.size(),
           TraceProbes{scene, views, keys.data(), keysEach, probeRays.data()});
    launchGroups(device, "preview/probes", count * kLanes,
                 SumProbes{probeRays.data(), lights.hasStandIn(), probes.data()});
    const PreviewLighting lighting{frame.albedo, keys.data(), keysEach, probes.data(), {plainSky_, skyMaps_.data()}};

    const uint32_t side = frame.settings.supersampling;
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
        if (passes > 1) findFirstHits(store, views, within, frame.settings.firstHit, hits.data());
        const PreviewPass points{.index = pass,
                                 .count = passes,
                                 .within = within,
                                 .hits = passes > 1 ? hits.data() : centerHits(frame, film),
                                 .sums = sums.data()};
        launchTracing<ShadePreview>(device, "preview/shade", views.tiledCount(), scene, views, lighting, points, out);
    }
}

}  // namespace rayloom
