#include "rayloom/render/raster/first_hits.h"

#include "rayloom/render/launch_tracing.h"
#include "rayloom/render/raster/raster_kernels.h"
#include "rayloom/render/raster/trace_first_hits.h"

namespace rayloom {
namespace {

void rasterize(Device& device, const FlatScene& scene, const Views& views, Vec2 within, size_t mostSlots, Hit* hits) {
    const auto objects = static_cast<uint32_t>(scene.geometry.objects.size());
    const Buffer<Projection> projections(device, size_t{views.batch.count} * objects);
    const Buffer<uint32_t> firstGroups(device, projections.size() + 1);
    // One fill serves both.
    const auto nearest = Buffer<uint64_t>::filled(device, divideUp(size_t{views.pixelCount()} * 3, size_t{2}), 0xff);
    auto* const runnersUp = reinterpret_cast<uint32_t*>(nearest.data() + views.pixelCount());
    const Buffer<LargeTriangle> large(device, min<size_t>(mostSlots, size_t{1} << 22));
    const Buffer<uint64_t> largeTotals(device, 1);
    const Raster raster{.scene = scene,
                        .views = views,
                        .objects = objects,
                        .projections = projections.data(),
                        .firstGroups = firstGroups.span(),
                        .nearest = nearest.data(),
                        .runnersUp = runnersUp,
                        .large = large.span(),
                        .largeTotals = largeTotals.data()};
    // Enough to fill any GPU. They take turns at however many tiles there are.
    constexpr uint32_t kTileLanes = 12288 * kLanes;
    const auto runs = static_cast<uint32_t>(clamp<size_t>(mostSlots >> 21, 1, 16));

    launch(device, "raster/cull", firstGroups.size(), CullObjects{raster, within});
    device.named("raster/cull", [&] { device.exclusiveScan(firstGroups.span()); });
    launchGroups(device, "raster/triangles", divideUp<size_t>(mostSlots, runs), DrawTriangles{raster, runs});
    launchGroups(device, "raster/tiles", kTileLanes, DrawTiles{raster, kTileLanes});
    launch(device, "raster/resolve", views.pixelCount(), ResolveNearest{raster, within, hits});
}

/// A raster's work grows with the triangles, and that of rays with the pixels.
bool isRasterFaster(const Device& device, size_t slots, size_t pixels) {
    return static_cast<double>(slots) <= static_cast<double>(pixels) * (device.isCuda() ? 7 : 16);
}

}  // namespace

void findFirstHits(const SceneStore& scene, const Views& views, Vec2 within, FirstHit method, Hit* hits) {
    Device& device = scene.device();
    const FlatScene flat = scene.flat();
    if (method != FirstHit::Rays && views.camera.distortion.model == LensModel::Pinhole &&
        views.camera.clipPlaneCount == 0) {
        const size_t slotsEach = scene.geometry().counts().instancedTriangles + flat.geometry.objects.size() * kLanes;
        const size_t slots = slotsEach * views.batch.count;
        if (slots <= Raster::kMostSlots &&
            (method == FirstHit::Raster || isRasterFaster(device, slotsEach, views.pixelsEach())))
            return rasterize(device, flat, views, within, slots, hits);
        if (method == FirstHit::Raster)
            throw BadArgument("the rasterizer takes at most {} triangles in all views together", Raster::kMostSlots);
    }
    launchTracing<TraceFirstHits>(device, "render/first-hits", views.tiledCount(), flat, views, within, hits);
}

const Hit* centerHits(const RenderFrame& frame, Film& film) {
    const FirstHit method = frame.settings.mode == RenderMode::Preview ? frame.settings.firstHit : FirstHit::Rays;
    return film.centerHits([&](Hit* hits) { findFirstHits(*frame.scene, frame.views, pixelCenter(), method, hits); });
}

}  // namespace rayloom
