// Two ways to schedule a path's steps, which give the same picture. While paths are many they go through
// queues, and each step is one launch over all of them. `FinishPaths` takes the last few to their ends in one.
#pragma once

#include "rayloom/bvh/traversal.h"
#include "rayloom/render/path.h"

namespace rayloom {

/// Rays with what each one carries.
template <class Payload> struct RayQueue {
    Ray* rays;
    Payload* payloads;
    uint32_t* size;
};

struct ShadowPayload {
    Vec3 radiance;
    uint32_t path;
    LinkGroup shadowing;
};

/// Each path sums its light in a place of its own, with its coverage in `w`, so no order of paths changes the sum.
HOST_DEVICE void addLight(Vec4& sum, Vec3 radiance) { sum = sum + Vec4::from(radiance, 0); }

HOST_DEVICE void addEmitted(Vec4& sum, const Bounce& bounce, const Hit& hit, uint32_t depth) {
    if (depth == 0) {
        sum = Vec4::from(bounce.emitted, hit.found() ? 1 : 0);
    } else if (maxComponent(bounce.emitted) > 0) {
        addLight(sum, bounce.emitted);
    }
}

struct StartPaths {
    PathTracer tracer;
    RayQueue<PathState> queue;

    HOST_DEVICE void operator()(uint32_t path) const {
        if (path == 0) *queue.size = tracer.wave.size();
        queue.rays[path] = tracer.cameraRay(path);
        queue.payloads[path] = PathTracer::startPath(path);
    }
};

template <class Payload, bool Filters> struct QueueJob {
    static constexpr bool kFilters = Filters;

    FlatScene scene;
    RayQueue<Payload> queue;

    HOST_DEVICE uint32_t count() const { return *queue.size; }
    HOST_DEVICE Ray ray(uint32_t i) const { return bvh::loadRecord(queue.rays + i); }
};

template <bool Filters> struct ExtendJob : QueueJob<PathState, Filters> {
    static constexpr HitMode kMode = HitMode::Closest;

    Hit* hits;

    HOST_DEVICE bool accepts(uint32_t /*i*/, const Hit& hit) const { return stopsRay(this->scene, hit); }
    HOST_DEVICE void finish(uint32_t i, const Hit& hit) const { hits[i] = hit; }
};

template <bool Filters> struct ShadowJob : QueueJob<ShadowPayload, Filters> {
    static constexpr HitMode kMode = HitMode::Any;

    AlbedoTable albedo;
    Vec4* sums;

    HOST_DEVICE bool accepts(uint32_t i, const Hit& hit) const {
        return castsShadow(this->scene, albedo, this->ray(i), hit, this->queue.payloads[i].shadowing);
    }

    HOST_DEVICE void finish(uint32_t i, const Hit& hit) const {
        if (hit.found()) return;
        const ShadowPayload payload = this->queue.payloads[i];
        addLight(sums[payload.path], payload.radiance);
    }
};

struct ShadeHits {
    PathTracer tracer;
    uint32_t depth;
    RayQueue<PathState> queue;
    const Hit* hits;
    RayQueue<PathState> nextQueue;
    RayQueue<ShadowPayload> shadowQueue;
    Vec4* sums;

    HOST_DEVICE void operator()(uint32_t first) const {
        const uint32_t size = *queue.size;
        if (first >= size) return;
        PerLane<Bounce> bounces;
        const uint32_t continuing = lanes::ballot([&](uint32_t lane) {
            bounces[lane] = {};
            if (first + lane >= size) return false;
            const PathState state = queue.payloads[first + lane];
            const Hit hit = hits[first + lane];
            bounces[lane] = tracer.shade(queue.rays[first + lane], hit, state, depth);
            bounces[lane].next.path = state.path;
            addEmitted(sums[state.path], bounces[lane], hit, depth);
            return bounces[lane].continues();
        });
        lanes::append(continuing, *nextQueue.size, [&](uint32_t lane, uint32_t place) {
            nextQueue.rays[place] = bounces[lane].nextRay;
            nextQueue.payloads[place] = bounces[lane].next;
        });
        const uint32_t lit = lanes::ballot([&](uint32_t lane) { return bounces[lane].needsShadowRay(); });
        lanes::append(lit, *shadowQueue.size, [&](uint32_t lane, uint32_t place) {
            shadowQueue.rays[place] = bounces[lane].shadowRay;
            shadowQueue.payloads[place] = {bounces[lane].direct, bounces[lane].next.path, bounces[lane].shadowing};
        });
    }
};

struct FinishPaths {
    PathTracer tracer;
    uint32_t firstDepth;
    RayQueue<PathState> queue;
    Vec4* sums;

    HOST_DEVICE void operator()(uint32_t i) const {
        if (i >= *queue.size) return;
        Ray ray = queue.rays[i];
        PathState state = queue.payloads[i];
        Vec4& sum = sums[state.path];
        const auto stops = [&](const Hit& hit) { return stopsRay(tracer.scene, hit); };
        for (uint32_t depth = firstDepth;; ++depth) {
            const Hit hit = bvh::traceRay<HitMode::Closest>(tracer.scene.trees, ray, stops);
            const Bounce bounce = tracer.shade(ray, hit, state, depth);
            addEmitted(sum, bounce, hit, depth);
            const auto shadows = [&](const Hit& blocker) {
                return castsShadow(tracer.scene, tracer.albedo, bounce.shadowRay, blocker, bounce.shadowing);
            };
            if (bounce.needsShadowRay() &&
                !bvh::traceRay<HitMode::Any>(tracer.scene.trees, bounce.shadowRay, shadows).found())
                addLight(sum, bounce.direct);
            if (!bounce.continues()) return;
            ray = bounce.nextRay;
            state = bounce.next;
        }
    }
};

}  // namespace rayloom
