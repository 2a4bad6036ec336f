// ReSTIR's two steps, for a wave that has one path for each of its pixels.
#pragma once

#include "rayloom/render/queues.h"
#include "rayloom/render/restir/reservoir.h"
#include "rayloom/render/settings.h"
#include "rayloom/render/wave_context.h"
#include "rayloom/shading/direct_light.h"
#include "rayloom/shading/preview_surface.h"

namespace rayloom {

struct FirstHits {
    WaveContext context;
    Reuse reuse;
    const Ray* rays;
    const Hit* hits;
    /// Counts passes over the picture. Unlike the samples, it goes on from one frame to the next.
    uint32_t pass;

    RAYLOOM_HD uint32_t streamFor(uint32_t path, uint32_t step) const {
        return hash(hash(hash(context.sensor.seed, context.wave().pixelOf(path)), step), kNone);
    }

    RAYLOOM_HD Bsdf bsdfOf(uint32_t path, const SurfacePoint& point) const {
        return bsdfAt(point, context.albedo, rays[path].direction, context.sensor.coneWidthAt(hits[path].t));
    }
};

/// The pass before this one, and the scene as it was then.
struct History {
    /// Null if there is none.
    const Reservoir* reservoirs;
    Camera camera;
    /// Without objects if nothing has moved.
    GeometryView geometry;
    EmittersView emitters;
    bool sameEnvironments;
};

/// Fills each pixel's reservoir from new light samples and from its history.
struct TemporalReuse {
    /// Large, so that its warps fetch the long code once between them.
    static constexpr BlockShape kBlockShape{512, 1};

    FirstHits first;
    History history;
    Reservoir* reservoirs;

    RAYLOOM_HD void operator()(uint32_t path) const {
        const WaveContext& context = first.context;
        reservoirs[context.wave().pixelOf(path)] = first.hits[path].found() ? resample(path) : Reservoir{};
    }

    RAYLOOM_HD Reservoir resample(uint32_t path) const {
        const WaveContext& context = first.context;
        const Hit hit = first.hits[path];
        const Vec3 out = -first.rays[path].direction;
        const SurfacePoint point(context.scene, hit);
        const TriangleShape& shape = point.shape();
        const PixelSurface surface =
            PixelSurface::of(receiverAt(point, -out, true), hit.object, first.bsdfOf(path, point).summary(), out);
        const uint32_t pastPixel = reproject(point, hit, dot(shape.normal, out) > 0);

        const uint32_t stream = first.streamFor(path, 0);
        const uint32_t candidates = first.reuse.candidates;
        ReservoirSampler fresh(surface);
        for (uint32_t i = 0; i < candidates; ++i) {
            Sampler sampler(stream, first.pass * candidates + i);
            const uint32_t choice = sampler.nextBits().x;
            const LightSampler::Pick pick = context.lights().pick(surface.receiver, choice, sampler.next());
            fresh.offer(pick.point, surface.target(context.lights().arrival(pick.point, surface.receiver)),
                        1.0F / (pick.pmf * static_cast<float>(candidates)), unitFloat(hash(stream + i, first.pass)));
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
        const Views& views = first.context.sensor.views;
        const TriangleShape then = point.onMesh().shapeIn(history.geometry, hit.object);
        const Vec2 position = history.camera.project(then.position);
        if (!(position.x >= 0 && position.y >= 0 && position.x < 1 && position.y < 1)) return kNone;
        const Vec3 normal = seenFromFront ? then.normal : -then.normal;
        // At an edge, that pixel's sample may have fallen on the other side. So the three next nearest are tried too.
        for (uint32_t corner = 0; corner < 4; ++corner) {
            const uint32_t pixel = nearCell(position.y, views.height, corner >= 2) * views.width +
                                   nearCell(position.x, views.width, corner % 2 == 1);
            const PixelSurface& past = history.reservoirs[pixel].surface;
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
        const WaveContext& context = first.context;
        const EmittersView& emitters = context.scene.lights.emitters;
        const LightSampler pastLights(context.scene, history.emitters, context.picking);
        const uint8_t confidence = min<uint8_t>(past.surface.confidence, min<uint8_t>(first.reuse.history, 254));
        const auto weight = static_cast<float>(confidence);

        PixelSurface surface = fresh.surface;
        surface.confidence += confidence;
        ReservoirSampler both(surface);
        const float freshThen = past.surface.target(
            pastLights.arrival(renumber(fresh.point, emitters, history.emitters), past.surface.receiver));
        both.offer(fresh.point, fresh.target, fresh.weight * balanceHeuristic(fresh.target, weight * freshThen), 0);
        const LightPoint kept = renumber(past.point, history.emitters, emitters);
        const float keptNow = surface.target(context.lights().arrival(kept, surface.receiver));
        both.offer(kept, keptNow, past.weight * balanceHeuristic(weight * past.target, keptNow), u);
        return both.result();
    }

    RAYLOOM_HD LightPoint renumber(LightPoint point, const EmittersView& from, const EmittersView& to) const {
        if (!point.exists() || point.isEnvironment()) return history.sameEnvironments ? point : LightPoint{};
        point.light = from.numberIn(to, point.light);
        return point;
    }
};

/// Lights each pixel by its own point and by those of some pixels nearby, with pairwise MIS weights. All of them are
/// shaded, and none is handed on: neighbours that shared their histories would soon all hold the same point.
struct SpatialReuse {
    /// Large, so that its warps fetch the long code once between them.
    static constexpr BlockShape kBlockShape{512, 1};

    FirstHits first;
    const Reservoir* reservoirs;
    /// One run of the wave's size for each neighbour, and one for the pixels' own points.
    ShadowQueue shadows;

    RAYLOOM_HD void operator()(uint32_t path) const {
        const WaveContext& context = first.context;
        const uint32_t neighbors = first.reuse.neighbors;
        if (path == 0) shadows.counter->set({.shadow = context.wave().size()});
        const auto write = [&](uint32_t slot, const Connection& direct) {
            const size_t place = size_t{slot} * context.wave().size() + path;
            shadows.rays[place] = direct.ray;
            shadows.payloads[place] = {direct.radiance, path, direct.shadowing};
        };
        const Hit hit = first.hits[path];
        if (!hit.found()) {
            for (uint32_t slot = 0; slot <= neighbors; ++slot) write(slot, {});
            return;
        }

        const uint32_t pixel = context.wave().pixelOf(path);
        const Reservoir own = bvh::loadRecord(reservoirs + pixel);
        const Receiver& receiver = own.surface.receiver;
        const uint32_t stream = hash(first.streamFor(path, 1), first.pass);
        std::array<uint32_t, Reuse::kMostNeighbors> chosen;
        float theirs = 0;
        for (uint32_t slot = 0; slot < neighbors; ++slot) {
            chosen[slot] = findNeighbor(pixel, own.surface, hit.t, hash(stream, slot));
            theirs += chosen[slot] == kNone ? 0 : confidenceWeight(reservoirs[chosen[slot]].surface);
        }

        const SurfacePoint point(context.scene, hit);
        const TriangleShape& shape = point.shape();
        const Bsdf bsdf = first.bsdfOf(path, point);
        const LightSampler lights = context.lights();
        const auto ours = confidenceWeight(own.surface);
        float ownMisWeight = theirs > 0 ? 0 : 1;
        // The pixel's own point comes last, when its MIS weight is known.
        for (uint32_t slot = 0; slot <= neighbors; ++slot) {
            const uint32_t from = slot < neighbors ? chosen[slot] : pixel;
            const Reservoir other = from == kNone ? Reservoir{} : bvh::loadRecord(reservoirs + from);
            const LightSampler::LightSample arrival = lights.arrival(other.point, receiver);
            float misWeight = ownMisWeight;
            if (slot < neighbors && from != kNone) {
                const float part = confidenceWeight(other.surface) / theirs;
                const float ownThere = other.surface.target(lights.arrival(own.point, other.surface.receiver));
                ownMisWeight += part * balanceHeuristic(ours * own.target, theirs * ownThere);
                misWeight = part * balanceHeuristic(theirs * other.target, ours * own.surface.target(arrival));
            }
            write(slot, connect(shape, bsdf, lights.withTexture(other.point, arrival),
                                Vec3::all(misWeight * other.weight), unitFloat(hash(~stream, slot)),
                                [&](float bsdfPdf) { return lights.resampledMisWeight(arrival, bsdfPdf); }));
        }
    }

    /// A long history makes a reservoir's point better, but it is still one point.
    static RAYLOOM_HD float confidenceWeight(const PixelSurface& surface) {
        return min<float>(surface.confidence, 6.0F);
    }

    /// A pixel of the wave that shows a like surface, or `kNone`. Each try looks less far.
    RAYLOOM_HD uint32_t findNeighbor(uint32_t pixel, const PixelSurface& surface, float distance, uint32_t bits) const {
        constexpr float kDepthTolerance = 0.05F;
        constexpr float kLeastCosine = 0.5F;
        constexpr uint32_t kTries = 3;
        const WaveContext& context = first.context;
        const uint32_t width = context.sensor.views.width;
        uint32_t reach = 12;
        for (uint32_t attempt = 0; attempt < kTries; ++attempt, reach /= 2, bits = hash(bits)) {
            const auto step = [&](uint32_t random) { return ((random & 0xffff) * (2 * reach + 1) >> 16) - reach; };
            const uint32_t column = pixel % width + step(bits);
            const uint32_t other = (pixel / width + step(bits >> 16)) * width + column;
            if (column < width && other - context.wave().firstPixel < context.wave().pixelCount && other != pixel &&
                reservoirs[other].surface.matches(surface.receiver.position, surface.receiver.reception.normal.get(),
                                                  kDepthTolerance * distance, kLeastCosine))
                return other;
        }
        return kNone;
    }
};

}  // namespace rayloom
