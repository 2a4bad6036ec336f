#pragma once

#include "rayloom/device/lanes.h"
#include "rayloom/render/tracing_kind.h"
#include "rayloom/sensor/views.h"

namespace rayloom {

/// What the rasterizer does, by rays.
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
