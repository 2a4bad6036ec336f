// One step of a path: the light found along a ray, a light sample, and the next ray.
#pragma once

#include "rayloom/render/path/path_state.h"
#include "rayloom/render/wave_context.h"
#include "rayloom/shading/direct_light.h"
#include "rayloom/shading/preview_surface.h"

namespace rayloom {

struct Bounce {
    /// Already weighted by the path's throughput, as is `direct`.
    Vec3 emitted;
    Connection direct;
    Ray nextRay;
    PathState next;
    /// From its vertex, if `next.startsPastVertex`.
    float nextStart;

    RAYLOOM_HD bool continues() const { return maxComponent(next.throughput) > 0; }
};

struct PathTracer : WaveContext {
    uint32_t bounces;
    /// Whether a `DirectLighting` takes the light sample at first hits.
    bool defersDirectLight;

    /// `depth` is 0 for the camera's ray. The ray starts at `start` from the path's last vertex.
    RAYLOOM_HD Bounce shade(const Ray& ray, float start, const Hit& hit, const PathState& state, uint32_t depth) const {
        // MIS weighs lights from that vertex, as light sampling saw them.
        const float distance = start + hit.t;
        const Ray segment{ray.origin - ray.direction * start, start + ray.tMin, ray.direction, start + ray.tMax};
        Bounce bounce{.emitted = state.throughput *
                                 lights().emittedAlong(segment, distance, state.pdf, state.vertex, depth == 0)};
        if (!hit.found()) return bounce;

        const SurfacePoint point(scene, hit);
        const TriangleShape& shape = point.shape();
        if (const Vec3 emission = point.emission(); maxComponent(emission) > 0) {
            bounce.emitted +=
                state.throughput * emission *
                lights().bsdfMisWeight({segment.origin, state.vertex}, ray.direction, distance, hit, shape, state.pdf);
        }
        if (depth >= bounces) return bounce;

        const Receiver receiver = receiverAt(point, ray.direction, depth == 0 && defersDirectLight);
        Sampler sampler = sensor.samplerFor(state.path, depth);
        const Sampler::Bits choices = sampler.nextBits();
        const Vec2 onLight = sampler.next();
        const LightSampler::Pick pick =
            receiver.reception.resampled ? LightSampler::Pick{} : lights().pick(receiver, choices.x, onLight);
        const LightSampler::LightSample arrival =
            lights().withTexture(pick.point, lights().arrival(pick.point, receiver));

        const float coneWidth = sensor.coneWidthAt(hit.t, depth, state.coneWidth.get(), state.pdf);
        const Bsdf bsdf = bsdfAt(point, albedo, ray.direction, coneWidth);
        const Vec2 roulette = sampler.next();
        bounce.direct = connect(shape, bsdf, arrival, state.throughput / pick.pmf, roulette.x, [&](float bsdfPdf) {
            return LightSampler::lightMisWeight(arrival.links, arrival.light.pdf * pick.pmf, bsdfPdf);
        });
        const BsdfSample sample = bsdf.sample(unitFloat(choices.y), sampler.next());
        // A last ray is only for the light that it finds.
        if (depth + 1 == bounces && receiver.reception.resampled && sample.pdf < LightSampler::kBroadPdf) return bounce;
        continuePath(bounce, sample, shape, state, depth, roulette.y);
        bounce.next.vertex = receiver.reception;
        bounce.next.coneWidth = BFloat16::nearest(coneWidth);
        if (bounce.next.pdf == kInfinity && state.pdf < kInfinity) {
            bounce.next.pdf = state.pdf;
            bounce.next.vertex = state.vertex;
            bounce.next.startsPastVertex = 1;
            bounce.nextStart = distance;
        }
        return bounce;
    }

    static RAYLOOM_HD void continuePath(Bounce& bounce, const BsdfSample& sample, const TriangleShape& shape,
                                        const PathState& state, uint32_t depth, float roulette) {
        // Russian roulette keeps paths at this throughput. Error times rays was least here, and 30% more at 1.
        constexpr float kLeastThroughput = 0.25F;
        // Light trapped in glass loses nothing, and has to be ended all the same.
        constexpr uint32_t kLongPath = 32;
        const float eta = state.eta.get() * sample.eta;
        const Vec3 throughput = state.throughput * sample.weight;
        // Refraction's factor on radiance is undone on the way out again, so it says nothing about the path's
        // contribution.
        const float survival =
            depth == 0 ? 1
                       : min(maxComponent(throughput) * square(eta) / kLeastThroughput, depth < kLongPath ? 1 : 0.95F);
        if (!(roulette < survival)) return;
        bounce.next = {
            .throughput = throughput / survival, .pdf = sample.pdf, .path = state.path, .eta = BFloat16::nearest(eta)};
        bounce.nextRay = {shape.spawnPoint(sample.in), 0, sample.in, kInfinity};
    }
};

}  // namespace rayloom
