// One step of a path: the light found along a ray, a light sample, and the next ray.
#pragma once

#include "rayloom/render/camera.h"
#include "rayloom/render/encounter.h"
#include "rayloom/render/light_sampler.h"

namespace rayloom {

/// Paths that are traced together: some samples of each of a run of pixels.
struct Wave {
    uint32_t firstPixel, pixelCount;
    uint32_t firstSample, sampleCount;

    HOST_DEVICE uint32_t size() const { return pixelCount * sampleCount; }
    HOST_DEVICE uint32_t pixelOf(uint32_t path) const { return firstPixel + path / sampleCount; }
    HOST_DEVICE uint32_t sampleOf(uint32_t path) const { return firstSample + path % sampleCount; }
};

struct alignas(16) PathState {
    Vec3 throughput;
    /// The density with which the ray's direction was chosen; infinite if light sampling could not have chosen it.
    float pdf;
    /// Within the wave.
    uint32_t path;
    /// The index of refraction here over that at the camera.
    float eta;
    /// The links of the object that the ray leaves.
    Membership links;
    /// The width of the path's cone where the ray starts.
    float coneWidth;
};
static_assert(sizeof(PathState) == 32);

struct Bounce {
    /// Already weighted by the path's throughput, as is `direct`.
    Vec3 emitted;
    /// Arrives if nothing stops `shadowRay`.
    Vec3 direct;
    Ray shadowRay;
    LinkGroup shadowing;
    Ray nextRay;
    PathState next;

    HOST_DEVICE bool needsShadowRay() const { return maxComponent(direct) > 0; }
    HOST_DEVICE bool continues() const { return maxComponent(next.throughput) > 0; }
};

struct PathTracer {
    FlatScene scene;
    AlbedoTable albedo;
    Camera camera;
    uint32_t width, height;
    uint32_t seed;
    uint32_t mostBounces;
    Wave wave;

    /// The numbers depend on the pixel, the sample and the depth alone, not on how paths are scheduled.
    HOST_DEVICE Sampler samplerFor(uint32_t path, uint32_t depth) const {
        return {hash(hash(seed, wave.pixelOf(path)), depth), wave.sampleOf(path)};
    }

    HOST_DEVICE Ray cameraRay(uint32_t path) const {
        Sampler sampler = samplerFor(path, kNone);
        const Vec2 position = positionInPicture(wave.pixelOf(path), sampler.next(), width, height);
        return camera.ray(position, camera.lensRadius > 0 ? sampleDisk(sampler.next()) : Vec2{});
    }

    static HOST_DEVICE PathState startPath(uint32_t path) {
        return {Vec3::all(1.0F), kInfinity, path, 1, Membership::None, 0};
    }

    /// `depth` is 0 for the camera's ray. A negative `ray.tMin` is where the path last turned, before any sheets.
    HOST_DEVICE Bounce shade(const Ray& ray, const Hit& hit, const PathState& state, uint32_t depth) const {
        const LightSampler lights(scene);
        // Lights are weighed from that turn, as light sampling saw them.
        const float behind = max(0.0F, -ray.tMin);
        const float distance = behind + hit.t;
        const Ray leg{ray.origin - ray.direction * behind, std::fabs(ray.tMin), ray.direction, behind + ray.tMax};
        Bounce bounce{.emitted =
                          state.throughput * lights.emittedAlong(leg, distance, state.pdf, state.links, depth == 0)};
        if (!hit.found()) return bounce;

        const SurfacePoint point(scene, hit);
        const SurfacePoint::Shape shape = point.shape();
        const Material& material = point.material();
        const float coneWidth = coneWidthAt(hit.t, state, depth);
        const SurfaceInputs inputs = point.inputs(material, square(coneWidth) / shape.area);
        if (maxComponent(inputs.emissive) > 0) {
            bounce.emitted += state.throughput * inputs.emissive *
                              misWeight(state.pdf, lights.densityOf(hit, shape, ray.direction, distance));
        }
        if (depth >= mostBounces) return bounce;

        const Bsdf bsdf = bsdfAt(point, shape, material, inputs, albedo, ray.direction);

        Sampler sampler = samplerFor(state.path, depth);
        const Sampler::Bits choices = sampler.nextBits();
        const Vec2 roulette = sampler.next();
        const LightSampler::Sample light = lights.sample(shape.departure(-ray.direction), choices.x, sampler.next());
        if (isMember(scene.linkRuns, point.object().links, light.links.lit))
            sampleLight(bounce, light, bsdf, shape, roulette.x);
        bounce.direct = bounce.direct * state.throughput;
        continuePath(bounce, bsdf.sample(unitFloat(choices.y), sampler.next()), shape, state, depth, roulette.y);
        bounce.next.links = point.object().links;
        bounce.next.coneWidth = coneWidth;
        // Passing through a sheet is no turn: light sampling reaches what lies beyond it too.
        if (bounce.next.pdf == kInfinity && state.pdf < kInfinity) {
            bounce.next.pdf = state.pdf;
            bounce.next.links = state.links;
            bounce.nextRay.tMin = -distance;
        }
        return bounce;
    }

    /// A cone opens by the angle of a pixel, and further by that of the lobe it was scattered by. It is
    /// kept narrow: the samples do the filtering, and mip levels are there to save memory traffic.
    HOST_DEVICE float coneWidthAt(float t, const PathState& state, uint32_t depth) const {
        constexpr float kNarrowing = 0.5F;
        constexpr float kMostSpread = 0.02F;
        const float pixel =
            kNarrowing * std::fabs(camera.windowMax.y - camera.windowMin.y) / static_cast<float>(height);
        if (camera.orthographic && depth == 0) return pixel * length(camera.toWorld.column(1));
        return state.coneWidth +
               t * ((camera.orthographic ? 0 : pixel) + kMostSpread / std::sqrt(max(1.0F, state.pdf)));
    }

    static HOST_DEVICE void sampleLight(Bounce& bounce, const LightSampler::Sample& sample, const Bsdf& bsdf,
                                        const SurfacePoint::Shape& shape, float roulette) {
        const Incident& light = sample.light;
        if (!(light.pdf > 0 && maxComponent(light.radiance) > 0)) return;
        const BsdfValue response = bsdf.evaluate(light.direction);
        // Off a mirror's peak the response is tiny but not zero. Most such rays are skipped, and the rest make up for
        // them.
        constexpr float kFaint = 1e-4F;
        const float keep = min(1.0F, maxComponent(response.value) / kFaint);
        if (!(roulette < keep)) return;
        const float density = light.pdf * sample.chance;
        const float weight = LightSampler::lightShare(density, response.pdf, sample.links) /
                             ((light.pdf == kInfinity ? sample.chance : density) * keep);
        bounce.direct = light.radiance * response.value * weight;
        bounce.shadowing = sample.links.shadowing;
        // A ray that ends before it starts is not traced.
        bounce.shadowRay = {shape.departure(light.direction), 0, light.direction,
                            bounce.shadowing == LinkGroup::Nothing ? -1 : light.distance * kShadowReach};
    }

    static HOST_DEVICE void continuePath(Bounce& bounce, const BsdfSample& sample, const SurfacePoint::Shape& shape,
                                         const PathState& state, uint32_t depth, float roulette) {
        constexpr uint32_t kSureBounces = 3;
        // Light trapped in glass loses nothing, and has to be ended all the same.
        constexpr uint32_t kLongPath = 32;
        const float eta = state.eta * sample.eta;
        const Vec3 throughput = state.throughput * sample.weight;
        // Refraction's factor on radiance is undone on the way out again, so it says nothing about the path's worth.
        const float survival =
            depth < kSureBounces ? 1 : min(maxComponent(throughput) * square(eta), depth < kLongPath ? 1 : 0.95F);
        if (!(roulette < survival)) return;
        bounce.next = {throughput / survival, sample.pdf, state.path, eta};
        bounce.nextRay = {shape.departure(sample.in), 0, sample.in, kInfinity};
    }
};

}  // namespace rayloom
