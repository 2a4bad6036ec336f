// What each pixel sees at one point within it: the visibility buffer.
#pragma once

#include "rayloom/render/settings.h"
#include "rayloom/render/tracing_kind.h"
#include "rayloom/render/views.h"

namespace rayloom {

/// Queues the writing of a hit for each pixel.
void findFirstHits(const SceneStore& scene, const Views& views, Vec2 within, FirstHit method, Hit* hits);

template <Tracing Kind> struct TraceFirstHits {
    static constexpr BlockShape kBlockShape{128, Kind == Tracing::InPlace ? 8 : 7};

    FlatScene scene;
    Views views;
    Vec2 within;
    Hit* hits;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const Views::Pixel pixel = views.tiled(i);
        if (!views.contains(pixel)) return;
        hits[views.indexOf(pixel)] =
            firstSurface<Kind>(scene.inWorld(views.world(pixel.view)), views.ray(pixel, within));
    }
};

}  // namespace rayloom
