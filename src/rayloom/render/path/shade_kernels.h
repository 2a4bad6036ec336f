// Two ways to schedule a path's steps, which give the same picture. While paths are many they go through
// wavefront queues (Laine et al. 2013), and each step is one launch over all of them. `FinishPaths` takes the last few
// to their ends in one megakernel.
#pragma once

#include "rayloom/bvh/traverse/traversal.h"
#include "rayloom/render/path/path_tracer.h"
#include "rayloom/shading/shadowing.h"

namespace rayloom {

RAYLOOM_HD void addEmitted(Vec4& sum, const Bounce& bounce, const Hit& hit, uint32_t depth) {
    if (depth == 0) {
        sum = Vec4::from(bounce.emitted, hit.found() ? 1 : 0);
    } else if (bounce.emitted != Vec3{}) {
        addLight(sum, bounce.emitted);
    }
}

struct ShadeHits {
    /// The code is too long for a GPU's instruction cache. Warps that start together fetch it once between them.
    static constexpr BlockShape kBlockShape{640, 1};

    PathTracer tracer;
    uint32_t depth;
    PathQueue queue;
    const Hit* hits;
    /// These two share a counter.
    PathQueue nextQueue;
    ShadowQueue shadowQueue;
    /// By path. See `PathState::startsPastVertex`.
    float* rayStarts;
    Vec4* sums;

    RAYLOOM_HD void operator()(uint32_t first) const {
        if (first >= queue.size()) return;
        PerLane<Bounce> bounces;
        const uint32_t continuing = lanes::ballot([&](uint32_t lane) {
            bounces[lane] = {};
            if (first + lane >= queue.size()) return false;
            const PathState state = bvh::loadRecord(queue.payloads + first + lane);
            const Hit hit = hits[first + lane];
            const float start = state.startsPastVertex != 0 ? rayStarts[state.path] : 0;
            bounces[lane] = tracer.shade(bvh::loadRecord(queue.rays + first + lane), start, hit, state, depth);
            if (bounces[lane].next.startsPastVertex != 0) rayStarts[state.path] = bounces[lane].nextStart;
            bounces[lane].next.path = state.path;
            addEmitted(sums[state.path], bounces[lane], hit, depth);
            return bounces[lane].continues();
        });
        const uint32_t lit = lanes::ballot([&](uint32_t lane) { return bounces[lane].direct.exists(); });
        const RayCounts places =
            nextQueue.counter->addForGroup({.extension = static_cast<uint32_t>(countBits(continuing)),
                                            .shadow = static_cast<uint32_t>(countBits(lit))});
        lanes::forEachIn(continuing, [&](uint32_t lane) {
            const uint32_t place = places.extension + countBits(continuing & lanesBelow(lane));
            nextQueue.rays[place] = bounces[lane].nextRay;
            nextQueue.payloads[place] = bounces[lane].next;
        });
        lanes::forEachIn(lit, [&](uint32_t lane) {
            const uint32_t place = places.shadow + countBits(lit & lanesBelow(lane));
            const Connection& direct = bounces[lane].direct;
            shadowQueue.rays[place] = direct.ray;
            shadowQueue.payloads[place] = {direct.radiance, bounces[lane].next.path, direct.shadowing};
        });
    }
};

struct FinishPaths {
    PathTracer tracer;
    uint32_t firstDepth;
    PathQueue queue;
    Vec4* sums;
    const float* rayStarts;
    /// Of the rays that it traces after those in the queue.
    RayCounter* laterRays;
    /// How many threads are launched.
    uint32_t stride;

    RAYLOOM_HD void operator()(uint32_t i) const {
        for (; i < queue.size(); i += stride) laterRays->add(finish(queue.rays[i], queue.payloads[i]));
    }

    RAYLOOM_HD RayCounts finish(Ray ray, PathState state) const {
        Vec4& sum = sums[state.path];
        const auto stops = [&](const Hit& hit) { return stopsRay(tracer.scene, hit); };
        float start = state.startsPastVertex != 0 ? rayStarts[state.path] : 0;
        uint32_t shadowRays = 0;
        for (uint32_t depth = firstDepth;; ++depth) {
            const Hit hit = bvh::traceRay<HitMode::Closest>(tracer.scene.bvh, ray, stops);
            const Bounce bounce = tracer.shade(ray, start, hit, state, depth);
            addEmitted(sum, bounce, hit, depth);
            if (const Connection& direct = bounce.direct; direct.exists()) {
                const auto shadows = [&](const Hit& blocker) {
                    return castsShadow(tracer.scene, tracer.albedo, direct.ray, blocker, direct.shadowing);
                };
                if (!bvh::traceRay<HitMode::Any>(tracer.scene.bvh, direct.ray, shadows).found())
                    addLight(sum, direct.radiance);
                ++shadowRays;
            }
            if (!bounce.continues()) return {.extension = depth - firstDepth, .shadow = shadowRays};
            ray = bounce.nextRay;
            start = bounce.nextStart;
            state = bounce.next;
        }
    }
};

}  // namespace rayloom
