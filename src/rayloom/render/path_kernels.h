// Two ways to schedule a path's steps, which give the same picture. While paths are many they go through
// queues, and each step is one launch over all of them. `FinishPaths` takes the last few to their ends in one.
#pragma once

#include "rayloom/bvh/traversal.h"
#include "rayloom/render/path.h"
#include "rayloom/render/queues.h"

namespace rayloom {

RAYLOOM_HD void addEmitted(Vec4& sum, const Bounce& bounce, const Hit& hit, uint32_t depth) {
    if (depth == 0) {
        sum = Vec4::from(bounce.emitted, hit.found() ? 1 : 0);
    } else if (bounce.emitted != Vec3{}) {
        addLight(sum, bounce.emitted);
    }
}

struct StartPaths {
    PathTracer tracer;
    RayQueue<PathState> queue;

    RAYLOOM_HD void operator()(uint32_t path) const {
        if (path == 0) *queue.size = tracer.wave.size();
        const Ray ray = tracer.cameraRay(path);
        queue.rays[path] = ray;
        queue.payloads[path] = PathTracer::startPath(path, ray);
    }
};

template <bool Filters> struct ExtendJob {
    static constexpr HitMode kMode = HitMode::Closest;
    static constexpr bool kFilters = Filters;

    FlatScene scene;
    RayQueue<PathState> queue;
    Hit* hits;

    RAYLOOM_HD uint32_t count() const { return *queue.size; }
    RAYLOOM_HD Ray ray(uint32_t i) const { return bvh::loadRecord(queue.rays + i); }
    RAYLOOM_HD bool accepts(uint32_t /*i*/, const Hit& hit) const { return stopsRay(scene, hit); }
    RAYLOOM_HD void finish(uint32_t i, const Hit& hit) const { hits[i] = hit; }
};

struct ShadeHits {
    /// The code is too long for a GPU's instruction cache. Warps that start together fetch it once between them.
    static constexpr BlockShape kBlockShape{640, 1};

    PathTracer tracer;
    uint32_t depth;
    RayQueue<PathState> queue;
    const Hit* hits;
    RayQueue<PathState> nextQueue;
    RayQueue<ShadowPayload> shadowQueue;
    /// Those of the shadow queue and then of the next one, as one word: every warp waits in line to add to it.
    uint64_t* sizes;
    Vec4* sums;

    RAYLOOM_HD void operator()(uint32_t first) const {
        if (first >= *queue.size) return;
        PerLane<Bounce> bounces;
        const uint32_t continuing = lanes::ballot([&](uint32_t lane) {
            bounces[lane] = {};
            if (first + lane >= *queue.size) return false;
            const PathState state = bvh::loadRecord(queue.payloads + first + lane);
            const Hit hit = hits[first + lane];
            bounces[lane] = tracer.shade(bvh::loadRecord(queue.rays + first + lane), hit, state, depth);
            bounces[lane].next.path = state.path;
            addEmitted(sums[state.path], bounces[lane], hit, depth);
            return bounces[lane].continues();
        });
        const uint32_t lit = lanes::ballot([&](uint32_t lane) { return bounces[lane].direct.exists(); });
        const uint64_t places =
            lanes::add(*sizes, uint64_t{static_cast<uint32_t>(countBits(continuing))} << 32 | countBits(lit));
        lanes::forEachIn(continuing, [&](uint32_t lane) {
            const uint32_t place = (places >> 32) + countBits(continuing & lanesBelow(lane));
            nextQueue.rays[place] = bounces[lane].nextRay;
            nextQueue.payloads[place] = bounces[lane].next;
        });
        lanes::forEachIn(lit, [&](uint32_t lane) {
            const uint32_t place = static_cast<uint32_t>(places) + countBits(lit & lanesBelow(lane));
            const Connection& direct = bounces[lane].direct;
            shadowQueue.rays[place] = direct.ray;
            shadowQueue.payloads[place] = {direct.radiance, bounces[lane].next.path, direct.shadowing};
        });
    }
};

struct FinishPaths {
    PathTracer tracer;
    uint32_t firstDepth;
    RayQueue<PathState> queue;
    Vec4* sums;
    /// Of the rays that it traces after those in the queue.
    uint32_t* laterRays;
    /// How many threads are launched.
    uint32_t stride;

    RAYLOOM_HD void operator()(uint32_t i) const {
        for (; i < *queue.size; i += stride) atomic::add(*laterRays, finish(queue.rays[i], queue.payloads[i]));
    }

    RAYLOOM_HD uint32_t finish(Ray ray, PathState state) const {
        Vec4& sum = sums[state.path];
        const auto stops = [&](const Hit& hit) { return stopsRay(tracer.scene, hit); };
        for (uint32_t depth = firstDepth, rays = 0;; ++depth, ++rays) {
            const Hit hit = bvh::traceRay<HitMode::Closest>(tracer.scene.trees, ray, stops);
            const Bounce bounce = tracer.shade(ray, hit, state, depth);
            addEmitted(sum, bounce, hit, depth);
            if (const Connection& direct = bounce.direct; direct.exists()) {
                const auto shadows = [&](const Hit& blocker) {
                    return castsShadow(tracer.scene, tracer.albedo, direct.ray, blocker, direct.shadowing);
                };
                if (!bvh::traceRay<HitMode::Any>(tracer.scene.trees, direct.ray, shadows).found())
                    addLight(sum, direct.radiance);
                ++rays;
            }
            if (!bounce.continues()) return rays;
            ray = bounce.nextRay;
            state = bounce.next;
        }
    }
};

}  // namespace rayloom
