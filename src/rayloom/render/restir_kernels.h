// ReSTIR's two steps, for a wave that has one path for each of its pixels.
#pragma once

#include "rayloom/device/lanes.h"
#include "rayloom/render/path.h"
#include "rayloom/render/queues.h"
#include "rayloom/render/reservoir.h"

namespace rayloom {

struct FirstHits {
    PathTracer tracer;
    const Ray* rays;
    const Hit* hits;
    /// Counts passes over the picture. Unlike the samples, it goes on from one frame to the next.
    uint32_t pass;

    RAYLOOM_HD uint32_t streamFor(uint32_t path, uint32_t step) const {
        return hash(hash(hash(tracer.settings.seed, tracer.wave.pixelOf(path)), step), kNone);
    }

    RAYLOOM_HD Bsdf bsdfOf(uint32_t path, const SurfacePoint& point, const SurfacePoint::Shape& shape) const {
        return bsdfAt(point, shape, tracer.albedo, rays[path].direction,
                      tracer.coneWidthAt(hits[path].t, PathTracer::startPath(path, {}), 0));
    }
};

/// The pass before this one, and the scene as it was then.
struct History {
    /// Null if there is none.
    const Reservoir* reservoirs;
    Camera camera;
    /// Without objects if nothing has moved.
    GeometryView geometry;
    SourcesView sources;
    bool sameEnvironments;
};

/// Fills each pixel's reservoir from new light samples and from its history.
struct ResampleInTime {
    /// See `ShadeHits`.
    static constexpr BlockShape kBlockShape{512, 1};

    FirstHits first;
    History history;
    Reservoir* reservoirs;

    RAYLOOM_HD void operator()(uint32_t path) const {
        const PathTracer& tracer = first.tracer;
        reservoirs[tracer.wave.pixelOf(path)] = first.hits[path].found() ? resample(path) : Reservoir{};
    }

    RAYLOOM_HD Reservoir resample(uint32_t path) const {
        const PathTracer& tracer = first.tracer;
        const Hit hit = first.hits[path];
        const Vec3 out = -first.rays[path].direction;
        const SurfacePoint point(tracer.scene, hit);
        const SurfacePoint::Shape shape = point.shape();
        const Site site = Site::of(tracer.receiverAt(point, shape, -out, 0), hit.object,
                                   first.bsdfOf(path, point, shape).summary(), out);
        const uint32_t pastPixel = reproject(point, hit, dot(shape.normal, out) > 0);

        const uint32_t stream = first.streamFor(path, 0);
        const uint32_t candidates = tracer.settings.reuse.candidates;
        Selection fresh(site);
        for (uint32_t i = 0; i < candidates; ++i) {
            Sampler sampler(stream, first.pass * candidates + i);
            const uint32_t choice = sampler.nextBits().x;
            const LightSampler::Pick pick = tracer.lights().pick(site.receiver, choice, sampler.next());
            fresh.offer(pick.point, site.target(tracer.lights().arrival(pick.point, site.receiver)),
                        1.0F / (pick.chance * static_cast<float>(candidates)), unitFloat(hash(stream + i, first.pass)));
        }
        if (pastPixel == kNone) return fresh.result();
        return combine(fresh.result(), bvh::loadRecord(history.reservoirs + pastPixel),
                       unitFloat(hash(stream - 1, first.pass)));
    }

    /// The pixel that showed this point, or `kNone`.
    RAYLOOM_HD uint32_t reproject(const SurfacePoint& point, const Hit& hit, bool seenFromFront) const {
        constexpr float kDepthTolerance = 0.02F;
        constexpr float kLeastCosine = 0.8F;
        if (history.reservoirs == nullptr) return kNone;
        const RenderSettings& settings = first.tracer.settings;
        const SurfacePoint::Shape then = point.shapeIn(history.geometry, hit.object);
        const Vec2 position = history.camera.project(then.position);
        if (!(position.x >= 0 && position.y >= 0 && position.x < 1 && position.y < 1)) return kNone;
        const Vec3 normal = seenFromFront ? then.normal : -then.normal;
        // At an edge, that pixel's sample may have fallen on the other side. So the three next nearest are tried too.
        for (uint32_t corner = 0; corner < 4; ++corner) {
            const uint32_t pixel = nearCell(position.y, settings.height, corner >= 2) * settings.width +
                                   nearCell(position.x, settings.width, corner % 2 == 1);
            const Site& past = history.reservoirs[pixel].site;
            if (past.object == hit.object && past.matches(then.position, normal, kDepthTolerance * hit.t, kLeastCosine))
                return pixel;
        }
        return kNone;
    }

    /// With `second`, the next nearest.
    static RAYLOOM_HD uint32_t nearCell(float position, uint32_t count, bool second) {
        const uint32_t half = cellOf(position, 2 * count);
        if (!second) return half / 2;
        return half % 2 == 1 ? min(half / 2 + 1, count - 1) : max(half / 2, 1U) - 1;
    }

    /// Each of the two points is weighed both here and there, with the lights as they are or were. So a light that is
    /// new, or has only now come into reach, is left wholly to the new samples.
    RAYLOOM_HD Reservoir combine(const Reservoir& fresh, const Reservoir& past, float u) const {
        const PathTracer& tracer = first.tracer;
        const SourcesView& sources = tracer.scene.lights.sources;
        const LightSampler pastLights(tracer.scene, history.sources, tracer.settings.picking);
        const uint8_t confidence = min<uint8_t>(past.site.confidence, min<uint8_t>(tracer.settings.reuse.history, 254));
        const auto weight = static_cast<float>(confidence);

        Site site = fresh.site;
        site.confidence += confidence;
        Selection both(site);
        const float freshThen =
            past.site.target(pastLights.arrival(renumber(fresh.point, sources, history.sources), past.site.receiver));
        both.offer(fresh.point, fresh.target, fresh.weight * shareOf(fresh.target, weight * freshThen), 0);
        const LightPoint kept = renumber(past.point, history.sources, sources);
        const float keptNow = site.target(tracer.lights().arrival(kept, site.receiver));
        both.offer(kept, keptNow, past.weight * shareOf(weight * past.target, keptNow), u);
        return both.result();
    }

    RAYLOOM_HD LightPoint renumber(LightPoint point, const SourcesView& from, const SourcesView& to) const {
        if (!point.exists() || point.isEnvironment()) return history.sameEnvironments ? point : LightPoint{};
        point.light = from.numberIn(to, point.light);
        return point;
    }
};

/// Lights each pixel by its own point and by those of some pixels nearby, with pairwise weights. All of them are
/// shaded, and none is handed on: neighbours that shared their histories would soon all hold the same point.
struct ReuseNeighbors {
    /// See `ShadeHits`.
    static constexpr BlockShape kBlockShape{512, 1};

    FirstHits first;
    const Reservoir* reservoirs;
    /// One run of the wave's size for each neighbour, and one for the pixels' own points.
    RayQueue<ShadowPayload> shadows;

    RAYLOOM_HD void operator()(uint32_t path) const {
        const PathTracer& tracer = first.tracer;
        const uint32_t neighbors = tracer.settings.reuse.neighbors;
        const auto write = [&](uint32_t slot, const Connection& direct) {
            const size_t place = size_t{slot} * tracer.wave.size() + path;
            shadows.rays[place] = direct.ray;
            shadows.payloads[place] = {direct.radiance, path, direct.shadowing};
        };
        const Hit hit = first.hits[path];
        if (!hit.found()) {
            for (uint32_t slot = 0; slot <= neighbors; ++slot) write(slot, {});
            return;
        }

        const uint32_t pixel = tracer.wave.pixelOf(path);
        const Reservoir own = bvh::loadRecord(reservoirs + pixel);
        const Receiver& receiver = own.site.receiver;
        const uint32_t stream = hash(first.streamFor(path, 1), first.pass);
        std::array<uint32_t, Reuse::kMostNeighbors> chosen;
        float theirs = 0;
        for (uint32_t slot = 0; slot < neighbors; ++slot) {
            chosen[slot] = findNeighbor(pixel, own.site, hit.t, hash(stream, slot));
            theirs += chosen[slot] == kNone ? 0 : say(reservoirs[chosen[slot]].site);
        }

        const SurfacePoint point(tracer.scene, hit);
        const SurfacePoint::Shape shape = point.shape();
        const Bsdf bsdf = first.bsdfOf(path, point, shape);
        const LightSampler lights = tracer.lights();
        const auto ours = say(own.site);
        float ownShare = theirs > 0 ? 0 : 1;
        // The pixel's own point comes last, when its share is known.
        for (uint32_t slot = 0; slot <= neighbors; ++slot) {
            const uint32_t source = slot < neighbors ? chosen[slot] : pixel;
            const Reservoir other = source == kNone ? Reservoir{} : bvh::loadRecord(reservoirs + source);
            const LightSampler::Arrival arrival = lights.arrival(other.point, receiver);
            float share = ownShare;
            if (slot < neighbors && source != kNone) {
                const float part = say(other.site) / theirs;
                const float ownThere = other.site.target(lights.arrival(own.point, other.site.receiver));
                ownShare += part * shareOf(ours * own.target, theirs * ownThere);
                share = part * shareOf(theirs * other.target, ours * own.site.target(arrival));
            }
            write(slot, PathTracer::connect(shape, bsdf, lights.withTexture(other.point, arrival),
                                            Vec3::all(share * other.weight), unitFloat(hash(~stream, slot)),
                                            [&](float bsdfPdf) { return lights.resampledShare(arrival, bsdfPdf); }));
        }
    }

    /// A long history makes a reservoir's point better, but it is still one point.
    static RAYLOOM_HD float say(const Site& site) { return min<float>(site.confidence, 6.0F); }

    /// A pixel of the wave that shows a like surface, or `kNone`. Each try looks less far.
    RAYLOOM_HD uint32_t findNeighbor(uint32_t pixel, const Site& site, float distance, uint32_t bits) const {
        constexpr float kDepthTolerance = 0.05F;
        constexpr float kLeastCosine = 0.5F;
        constexpr uint32_t kTries = 3;
        const PathTracer& tracer = first.tracer;
        const uint32_t width = tracer.settings.width;
        uint32_t reach = 12;
        for (uint32_t attempt = 0; attempt < kTries; ++attempt, reach /= 2, bits = hash(bits)) {
            const auto step = [&](uint32_t random) { return ((random & 0xffff) * (2 * reach + 1) >> 16) - reach; };
            const uint32_t column = pixel % width + step(bits);
            const uint32_t other = (pixel / width + step(bits >> 16)) * width + column;
            if (column < width && other - tracer.wave.firstPixel < tracer.wave.pixelCount && other != pixel &&
                reservoirs[other].site.matches(site.receiver.position, site.receiver.reception.normal.get(),
                                               kDepthTolerance * distance, kLeastCosine))
                return other;
        }
        return kNone;
    }
};

}  // namespace rayloom
