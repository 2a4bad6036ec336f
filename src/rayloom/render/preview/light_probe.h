// What stands in for bounced light in a preview: a light probe at each camera, from rays in fixed directions. It is the
// same for all of a picture, so it adds no noise, and turning the camera does not change it.
#pragma once

#include "rayloom/device/lanes.h"
#include "rayloom/render/preview/key_light.h"
#include "rayloom/render/tracing_kind.h"
#include "rayloom/shading/surface_point.h"

namespace rayloom {

struct alignas(16) LightProbe {
    /// The mean radiance of the surfaces around.
    Vec3 bounce;
    /// 1 in the open, and less indoors, where most of the sky is hidden.
    float skyShare;
    /// How `bounce` varies with the direction.
    Vec3 slope;
    /// How much a surface's facing changes the light that it gets: a cue to shape, where even light would give none.
    float relief;

    RAYLOOM_HD Vec3 radiance(Vec3 direction, Vec3 sky) const {
        return (bounce * max(0.0F, 1 + dot(slope, direction)) + sky * skyShare) *
               (1 + relief * dot(direction, {0.3F, 0.8F, 0.52F}));
    }
};

struct ProbeRay {
    static constexpr uint32_t kCount = 256;

    /// What the surface that it hits sends back of the lights that have a place, and of the distant ones.
    Vec3 local, distant;
    float albedo;
    float escapes;

    /// A Fibonacci spiral.
    static RAYLOOM_HD Vec3 direction(uint32_t index) {
        return sampleCone({(static_cast<float>(index) + 0.5F) / kCount, static_cast<float>(index) * 0.618034F}, 2);
    }
};

struct TraceProbes {
    FlatScene shared;
    Views views;
    const KeyLight* keys;
    uint32_t keysEach;
    ProbeRay* rays;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t view = i / ProbeRay::kCount;
        const FlatScene scene = shared.inWorld(views.world(view));
        const Ray ray{views.pose(view).origin(), max(0.0F, views.camera.nearClip),
                      ProbeRay::direction(i % ProbeRay::kCount)};
        const Hit hit = bvh::traceRay<HitMode::Closest>(
            scene.bvh, ray, [&](const Hit& each) { return isMostlyOpaque<true>(scene, each); });
        ProbeRay result{.escapes = hit.found() ? 0.0F : 1.0F};
        if (hit.found()) {
            // About the width of the ray's share of the sphere. Shadows would make the sum jump as the camera moves.
            const float width = 0.3F * hit.t;
            const SurfacePoint point(scene, hit);
            const TriangleShape& shape = point.shape();
            const Vec3 albedo = point.albedo(width);
            for (const KeyLight& key : std::span(keys + size_t{view} * keysEach, keysEach)) {
                const KeyLight::LightSample light = key.at(scene, shape.position, width);
                const Vec3 sent = light.irradiance * albedo *
                                  (max(0.0F, dot(light.direction, shape.normalTowards(-ray.direction))) / kPi);
                result.local += key.distant ? Vec3{} : sent;
                result.distant += key.distant ? sent : Vec3{};
            }
            result.albedo = average(albedo);
        }
        rays[i] = result;
    }
};

/// A group for each view.
struct SumProbes {
    const ProbeRay* rays;
    /// Whether the only light is the stand-in for none, which is the same from all sides.
    bool isUnlit;
    LightProbe* probes;

    RAYLOOM_HD void operator()(uint32_t first) const {
        // How much of the sky and the sun reaches a room, and the most of its light that a room sends round again.
        constexpr float kIndoors = 0.1F;
        constexpr float kMostAlbedo = 0.6F;
        const uint32_t view = first / kLanes;
        const Vec4 all = mean(view, [](const ProbeRay& ray, Vec3) { return Vec4{ray.albedo, ray.escapes}; });
        const float open = saturate((all.y - 0.1F) / 0.25F);
        const float skyShare = mix(kIndoors, 1.0F, open);
        const auto lightOf = [&](const ProbeRay& ray) { return ray.local + ray.distant * skyShare; };
        const Vec3 once = mean(view, [&](const ProbeRay& ray, Vec3) { return Vec4::from(lightOf(ray), 0); }).xyz();
        const Vec3 lean = mean(view, [&](const ProbeRay& ray, Vec3 direction) {
                              return Vec4::from(direction * average(lightOf(ray)), 0);
                          }).xyz();
        const Vec3 bounce = once / (1 - min(kMostAlbedo, all.x) * (1 - open));
        lanes::forEachIn(1, [&](uint32_t) {
            probes[view] = {bounce, isUnlit ? 1 : skyShare, lean * (2 / max(1e-30F, average(bounce))),
                            isUnlit ? 0.4F : 0.4F * (1 - open)};
        });
    }

    template <class ValueOf> RAYLOOM_HD Vec4 mean(uint32_t view, const ValueOf& valueOf) const {
        PerLane<Vec4> sums{};
        lanes::forEach([&](uint32_t lane) {
            for (uint32_t i = lane; i < ProbeRay::kCount; i += kLanes)
                sums[lane] = sums[lane] + valueOf(rays[view * ProbeRay::kCount + i], ProbeRay::direction(i));
        });
        Vec4 total{};
        for (uint32_t lane = 0; lane < kLanes; ++lane) total = total + sums.from(lane);
        return total * (1.0F / ProbeRay::kCount);
    }
};

}  // namespace rayloom
