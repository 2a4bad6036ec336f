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

    RAYLOOM_HD uint32_t size() const { return pixelCount * sampleCount; }
    RAYLOOM_HD uint32_t pixelOf(uint32_t path) const { return firstPixel + path / sampleCount; }
    RAYLOOM_HD uint32_t sampleOf(uint32_t path) const { return firstSample + path % sampleCount; }
};

struct alignas(16) PathState {
    Vec3 throughput;
    /// The density with which the ray's direction was chosen; infinite if light sampling could not have chosen it.
    float pdf;
    /// Within the wave.
    uint32_t path;
    /// The index of refraction here over that at the camera.
    Coarse eta;
    /// The width of the path's cone where the ray starts.
    Coarse coneWidth;
    /// Where the path last turned.
    Reception leaving;
};
static_assert(sizeof(PathState) == 32);

/// Light that arrives if nothing stops its ray.
struct Connection {
    Vec3 radiance{};
    LinkGroup shadowing = LinkGroup::Everything;
    /// One that ends before it starts is not traced.
    Ray ray{.tMax = -1};

    RAYLOOM_HD bool exists() const { return radiance != Vec3{}; }
};

struct Bounce {
    /// Already weighted by the path's throughput, as is `direct`.
    Vec3 emitted;
    Connection direct;
    Ray nextRay;
    PathState next;

    RAYLOOM_HD bool continues() const { return maxComponent(next.throughput) > 0; }
};

struct PathTracer {
    FlatScene scene;
    AlbedoTable albedo;
    Camera camera;
    RenderSettings settings;
    Wave wave;
    /// See `ViewBatch`.
    const Affine* poses = nullptr;

    /// Within its own picture.
    RAYLOOM_HD uint32_t pixelOf(uint32_t path) const {
        return poses != nullptr ? wave.pixelOf(path) % (settings.width * settings.height) : wave.pixelOf(path);
    }

    RAYLOOM_HD LightSampler lights() const { return {scene, scene.lights.sources, settings.picking}; }

    /// The numbers depend on the pixel, the sample and the depth alone, not on how paths are scheduled.
    RAYLOOM_HD Sampler samplerFor(uint32_t path, uint32_t depth) const {
        return {hash(hash(settings.seed, pixelOf(path)), depth), wave.sampleOf(path)};
    }

    RAYLOOM_HD Ray cameraRay(uint32_t path) const {
        Sampler sampler = samplerFor(path, kNone);
        const Vec2 position = positionInPicture(pixelOf(path), sampler.next(), settings.width, settings.height);
        const Affine pose =
            poses != nullptr ? poses[wave.pixelOf(path) / (settings.width * settings.height)] : camera.toWorld;
        return camera.ray(pose, position, camera.lensRadius > 0 ? sampleDisk(sampler.next()) : Vec2{});
    }

    static RAYLOOM_HD PathState startPath(uint32_t path, const Ray& ray) {
        return {Vec3::all(ray.direction != Vec3{} ? 1.0F : 0.0F),
                kInfinity,
                path,
                Coarse::nearest(1),
                {},
                {.links = Membership::None}};
    }

    /// `depth` is 0 for the camera's ray. A negative `ray.tMin` is where the path last turned, before any sheets.
    RAYLOOM_HD Bounce shade(const Ray& ray, const Hit& hit, const PathState& state, uint32_t depth) const {
        // Lights are weighed from that turn, as light sampling saw them.
        const float behind = max(0.0F, -ray.tMin);
        const float distance = behind + hit.t;
        const Ray leg{ray.origin - ray.direction * behind, std::fabs(ray.tMin), ray.direction, behind + ray.tMax};
        Bounce bounce{.emitted = state.throughput *
                                 lights().emittedAlong(leg, distance, state.pdf, state.leaving, depth == 0)};
        if (!hit.found()) return bounce;

        const SurfacePoint point(scene, hit);
        const SurfacePoint::Shape shape = point.shape();
        const Material& material = point.material();
        if (const Vec3 emission = point.emission(material); maxComponent(emission) > 0) {
            bounce.emitted +=
                state.throughput * emission *
                lights().rayShare({leg.origin, state.leaving}, ray.direction, distance, hit, shape, state.pdf);
        }
        if (depth >= settings.bounces) return bounce;

        const Receiver receiver = receiverAt(point, shape, ray.direction, depth);
        Sampler sampler = samplerFor(state.path, depth);
        const Sampler::Bits choices = sampler.nextBits();
        const Vec2 onLight = sampler.next();
        const LightSampler::Pick pick =
            receiver.reception.resampled ? LightSampler::Pick{} : lights().pick(receiver, choices.x, onLight);
        const LightSampler::Arrival arrival = lights().withTexture(pick.point, lights().arrival(pick.point, receiver));

        const float coneWidth = coneWidthAt(hit.t, state, depth);
        const Bsdf bsdf = bsdfAt(point, shape, albedo, ray.direction, coneWidth);
        const Vec2 roulette = sampler.next();
        bounce.direct = connect(shape, bsdf, arrival, state.throughput / pick.chance, roulette.x, [&](float bsdfPdf) {
            return LightSampler::lightShare(arrival.links, arrival.light.pdf * pick.chance, bsdfPdf);
        });
        const BsdfSample sample = bsdf.sample(unitFloat(choices.y), sampler.next());
        // A last ray is only for the light that it finds.
        if (depth + 1 == settings.bounces && receiver.reception.resampled && sample.pdf < LightSampler::kBroadPdf)
            return bounce;
        continuePath(bounce, sample, shape, state, depth, roulette.y);
        bounce.next.leaving = receiver.reception;
        bounce.next.coneWidth = Coarse::nearest(coneWidth);
        // Passing through a sheet is no turn: light sampling reaches what lies beyond it too.
        if (bounce.next.pdf == kInfinity && state.pdf < kInfinity) {
            bounce.next.pdf = state.pdf;
            bounce.next.leaving = state.leaving;
            bounce.nextRay.tMin = -distance;
        }
        return bounce;
    }

    /// For a ray that arrives along `direction`.
    RAYLOOM_HD Receiver receiverAt(const SurfacePoint& point, const SurfacePoint::Shape& shape, Vec3 direction,
                                   uint32_t depth) const {
        return {shape.departure(-direction),
                {ByteDirection::nearest(shape.normalTowards(-direction)), point.appearance().transmits,
                 depth == 0 && settings.mode == RenderMode::Restir, point.object().links}};
    }

    /// A cone opens by the angle of a pixel, and further by that of the lobe it was scattered by. It is
    /// kept narrow: the samples do the filtering, and mip levels are there to save memory traffic.
    RAYLOOM_HD float coneWidthAt(float t, const PathState& state, uint32_t depth) const {
        constexpr float kNarrowing = 0.5F;
        constexpr float kMostSpread = 0.02F;
        const float pixel =
            kNarrowing * std::fabs(camera.windowMax.y - camera.windowMin.y) / static_cast<float>(settings.height);
        if (camera.orthographic && depth == 0) return pixel * length(camera.toWorld.column(1));
        return state.coneWidth.get() +
               t * ((camera.orthographic ? 0 : pixel) + kMostSpread * inverseSqrt(max(1.0F, state.pdf)));
    }

    /// What a light sample adds, times `weight`. `shareAt(bsdfPdf)` is the share that the BSDF's rays leave to it.
    template <class ShareAt>
    static RAYLOOM_HD Connection connect(const SurfacePoint::Shape& shape, const Bsdf& bsdf,
                                         const LightSampler::Arrival& arrival, Vec3 weight, float roulette,
                                         const ShareAt& shareAt) {
        if (!arrival.isLit()) return {};
        const Incident& light = arrival.light;
        const BsdfValue response = bsdf.evaluate(light.direction);
        // Off a mirror's peak the response is tiny but not zero. Most such rays are skipped, and the rest make up for
        // them.
        constexpr float kFaint = 1e-4F;
        const float keep = min(1.0F, maxComponent(response.value) / kFaint);
        if (!(roulette < keep)) return {};
        return {arrival.worth() * (response.value * (shareAt(response.pdf) / keep)) * weight,
                arrival.links.shadowing,
                {shape.departure(light.direction), 0, light.direction,
                 arrival.links.shadowing == LinkGroup::Nothing ? -1 : light.distance * kShadowReach}};
    }

    static RAYLOOM_HD void continuePath(Bounce& bounce, const BsdfSample& sample, const SurfacePoint::Shape& shape,
                                        const PathState& state, uint32_t depth, float roulette) {
        // Paths play roulette to stay at this throughput. Error times rays was least here, and 30% more at 1.
        constexpr float kLeastWorth = 0.25F;
        // Light trapped in glass loses nothing, and has to be ended all the same.
        constexpr uint32_t kLongPath = 32;
        const float eta = state.eta.get() * sample.eta;
        const Vec3 throughput = state.throughput * sample.weight;
        // Refraction's factor on radiance is undone on the way out again, so it says nothing about the path's worth.
        const float survival =
            depth == 0 ? 1 : min(maxComponent(throughput) * square(eta) / kLeastWorth, depth < kLongPath ? 1 : 0.95F);
        if (!(roulette < survival)) return;
        bounce.next = {throughput / survival, sample.pdf, state.path, Coarse::nearest(eta)};
        bounce.nextRay = {shape.departure(sample.in), 0, sample.in, kInfinity};
    }
};

}  // namespace rayloom
