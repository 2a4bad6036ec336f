// The steps of a path that need no BSDF: its camera ray, and the search for each next hit.
#pragma once

#include "rayloom/render/path/path_state.h"
#include "rayloom/sensor/wave_sensor.h"
#include "rayloom/shading/transparency.h"

namespace rayloom {

struct StartPaths {
    WaveSensor sensor;
    PathQueue queue;

    RAYLOOM_HD void operator()(uint32_t path) const {
        if (path == 0) queue.counter->set({.extension = sensor.wave.size()});
        const Ray ray = sensor.cameraRay(path);
        queue.rays[path] = ray;
        queue.payloads[path] = PathState::start(path, ray);
    }
};

template <bool Filters> struct ExtendJob {
    static constexpr HitMode kMode = HitMode::Closest;
    static constexpr bool kFilters = Filters;

    FlatScene scene;
    PathQueue queue;
    Hit* hits;

    RAYLOOM_HD uint32_t count() const { return queue.size(); }
    RAYLOOM_HD Ray ray(uint32_t i) const { return bvh::loadRecord(queue.rays + i); }
    RAYLOOM_HD bool accepts(uint32_t /*i*/, const Hit& hit) const { return stopsRay(scene, hit); }
    RAYLOOM_HD void finish(uint32_t i, const Hit& hit) const { hits[i] = hit; }
};

}  // namespace rayloom
