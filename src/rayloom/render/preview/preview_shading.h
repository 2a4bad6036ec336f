// The colour of one point of a preview, from its first hit.
#pragma once

#include "rayloom/film/color_output.h"
#include "rayloom/render/preview/light_probe.h"
#include "rayloom/render/preview/sky.h"
#include "rayloom/shading/light_sampler.h"
#include "rayloom/shading/preview_surface.h"

namespace rayloom {

struct PreviewLighting {
    AlbedoTable albedo;
    /// View by view.
    const KeyLight* keys;
    uint32_t keysEach;
    const LightProbe* probes;
    Sky sky;
};

/// The lights that matter most to a point, which get a shadow ray each. The rest are shadowed as these are on average.
struct ShadowedLights {
    static constexpr int kMost = 4;

    /// Strongest first: the light that each would add, and its index.
    std::array<Vec4, kMost> strongest{};
    Vec3 rest{};

    RAYLOOM_HD void add(Vec3 light, uint32_t key) {
        Vec4 entry = Vec4::from(light, static_cast<float>(key));
        RAYLOOM_UNROLL
        for (Vec4& kept : strongest) swapIf(average(entry.xyz()) > average(kept.xyz()), entry, kept);
        rest += entry.xyz();
    }

    RAYLOOM_HD Vec4 takeStrongest() {
        Vec4 entry{};
        RAYLOOM_UNROLL
        for (int i = kMost - 1; i >= 0; --i) swapIf(true, entry, strongest[i]);
        return entry;
    }
};

template <Tracing Kind> class PreviewShader {
public:
    RAYLOOM_HD PreviewShader(const FlatScene& scene, const PreviewLighting& lighting, const Views& views, uint32_t view)
        : scene_(scene), lighting_(lighting), views_(views), view_(view) {}

    /// Follows the ray through any glass, and then the strongest reflection on its way.
    RAYLOOM_HD Vec3 shade(Ray ray, Hit hit) {
        constexpr int kMostLayers = 8;
        Vec3 weight = Vec3::all(1.0F);
        for (int layer = 1;; ++layer) {
            color_ += weight * lightsAlong(ray, hit.t);
            travelled_ += hit.t;
            weight = hit.found() ? shadeSurface(ray, hit, weight) : Vec3{};
            if (maxComponent(weight) < kFaint || layer == kMostLayers) {
                if (reflected_ || maxComponent(mirror_.weight) == 0) return color_;
                reflected_ = true;
                ray = {mirror_.origin, 0, mirror_.direction};
                weight = mirror_.weight;
                layer = 0;
            }
            hit = firstSurface<Kind>(scene_, ray);
        }
    }

private:
    static constexpr float kFaint = 1.0F / 256;

    /// How much of a lobe the reflection's ray stands for. The rest takes the blurred surroundings.
    static RAYLOOM_HD float sharpness(float roughness) { return square(saturate((0.4F - roughness) / 0.35F)); }

    RAYLOOM_HD const KeyLight& key(uint32_t index) const { return lighting_.keys[view_ * lighting_.keysEach + index]; }
    RAYLOOM_HD float strength(uint32_t light) const { return scene_.worlds.strength(views_.world(view_), light); }

    /// The analytic lights and the environments that a ray sees. In a reflection, a sun is left to its highlight.
    RAYLOOM_HD Vec3 lightsAlong(const Ray& ray, float distance) const {
        const EmittersView& emitters = scene_.lights.emitters;
        const auto shape = [&](uint32_t emitter) { return LightShape(emitters.analytic[emitter], scene_.textures); };
        const Ray reach{ray.origin, ray.tMin, ray.direction, min(ray.tMax, distance / kShadowReach)};
        const auto shows = [&](uint32_t emitter) {
            return reflected_ || refracted_ || emitters.analytic[emitter].cameraVisible;
        };
        Vec3 sum{};
        emitters.hittable.forEachBox(reach, [&](uint32_t emitter) {
            if (!shows(emitter)) return;
            const Incident light = shape(emitter).along(ray.origin, ray.direction);
            if (light.distance >= reach.tMin && light.distance <= reach.tMax) sum += light.radiance * strength(emitter);
        });
        if (distance < kInfinity) return sum;
        for (const uint32_t emitter : emitters.distant.first(reflected_ ? 0 : emitters.distant.size())) {
            if (shows(emitter)) sum += shape(emitter).alongDistant(ray.direction).radiance * strength(emitter);
        }
        for (const EnvironmentRecord& record : scene_.lights.environments) {
            if (reflected_ || record.cameraVisible)
                sum += EnvironmentShape(record, scene_.textures).around(ray.direction, 0) * strength(kNone);
        }
        return sum;
    }

    RAYLOOM_HD Vec3 ambient(Vec3 direction, float roughness) const {
        return lighting_.probes[view_].radiance(direction,
                                                lighting_.sky.around(direction, roughness) * strength(kNone));
    }

    /// Adds its light, moves the ray on to its far side, and returns the weight with which that goes on.
    RAYLOOM_HD Vec3 shadeSurface(Ray& ray, const Hit& hit, Vec3 weight) {
        const Camera& camera = views_.camera;
        const SurfacePoint point(scene_, hit);
        const TriangleShape& shape = point.shape();
        const float presence = Kind == Tracing::General ? point.presence() : 1;
        // With one point a pixel, the mip levels have to do all the filtering. Half of the slant is a middle way.
        const float width = views_.pixelSpread() *
                            (camera.orthographic ? length(camera.toWorld.column(1)) : travelled_) *
                            inverseSqrt(max(0.05F, std::fabs(dot(ray.direction, shape.normal))));
        const Bsdf bsdf = bsdfAt(point, lighting_.albedo, ray.direction, width, false);
        const Closures& closures = bsdf.closures();
        refracted_ |= closures.transparent > 0 && point.isSolid();
        const Vec3 own = weight * presence;
        const Vec3 origin = shape.spawnPoint(-ray.direction);
        const Vec3 trueNormal = shape.normalTowards(-ray.direction);
        color_ += own * (point.emission() + closures.albedos.diffuse * ambient(bsdf.normal(), 1));
        const bool mirrors = addReflection(bsdf, own, origin, ray.direction, trueNormal);

        ShadowedLights lights;
        for (uint32_t index = 0; index < lighting_.keysEach; ++index) {
            const KeyLight& keyLight = key(index);
            const KeyLight::LightSample light = keyLight.at(scene_, origin);
            if (dot(light.direction, trueNormal) <= 0 || dot(light.direction, bsdf.normal()) <= 0 ||
                !isMember(scene_.linkRuns, point.links(), keyLight.links.lit))
                continue;
            lights.add(
                own * light.irradiance * response(bsdf, -ray.direction, light, keyLight, mirrors && keyLight.seen),
                index);
        }
        ray = {shape.spawnPoint(ray.direction), 0, ray.direction, ray.tMax - hit.t};
        const Vec3 onward = weight * (1 - presence * (1 - closures.transparent));
        addShadowed(lights, origin, maxComponent(own) > 0.25F ? ShadowedLights::kMost : 1);
        return onward;
    }

    /// Returns whether the surface has taken the one ray.
    RAYLOOM_HD bool addReflection(const Bsdf& bsdf, Vec3 weight, Vec3 origin, Vec3 incoming, Vec3 trueNormal) {
        const Closures& closures = bsdf.closures();
        if (closures.albedos.specular == Vec3{} && closures.albedos.coat == 0) return false;
        Vec3 direction = reflect(-incoming, bsdf.normal());
        if (dot(direction, trueNormal) < 0) direction = -reflect(direction, trueNormal);
        const Vec3 blurred = ambient(direction, closures.roughness);
        const Vec3 sharp = weight * (closures.albedos.specular * sharpness(closures.roughness) +
                                     Vec3::all(closures.albedos.coat * sharpness(closures.coatRoughness)));
        const bool mirrors = !reflected_ && maxComponent(sharp) > max(kFaint, maxComponent(mirror_.weight));
        color_ +=
            (weight * (closures.albedos.specular + Vec3::all(closures.albedos.coat)) - (mirrors ? sharp : Vec3{})) *
            blurred;
        if (!mirrors) return false;
        color_ += mirror_.blurred;
        mirror_ = {origin, direction, sharp, sharp * blurred};
        return true;
    }

    /// The BSDF times the cosine. A light's size widens its highlights, which fade where the ray shows the light
    /// itself.
    static RAYLOOM_HD Vec3 response(const Bsdf& bsdf, Vec3 out, const KeyLight::LightSample& light,
                                    const KeyLight& keyLight, bool isMirrored) {
        const auto highlight = [&](float roughness) {
            const float spread = 0.5F * (keyLight.distant ? keyLight.radius : keyLight.radius / light.distance);
            const Ggx lobe{clamp(std::sqrt(square(square(roughness)) + square(spread)), 2e-3F, 1.0F)};
            return lobe.reflectionAbout(bsdf.normal(), out, light.direction).value *
                   (isMirrored ? 1 - sharpness(roughness) : 1);
        };
        const Closures& closures = bsdf.closures();
        Vec3 sum = closures.albedos.diffuse * (dot(light.direction, bsdf.normal()) / kPi);
        if (closures.albedos.specular != Vec3{})
            sum += closures.albedos.specular * (highlight(closures.roughness) / closures.albedos.whiteSpecular);
        if (closures.albedos.coat > 0) sum += Vec3::all(closures.albedos.coat * highlight(closures.coatRoughness));
        return sum;
    }

    RAYLOOM_HD void addShadowed(ShadowedLights& lights, Vec3 origin, int mostRays) {
        // A shadow that would change the pixel by less than this is not worth a ray.
        constexpr float kUnseen = 0.01F;
        float asked = 0;
        float arrived = 0;
        for (int rays = 0; rays < mostRays && average(lights.strongest[0].xyz()) > kUnseen * average(color_); ++rays) {
            const Vec4 light = lights.takeStrongest();
            asked += average(light.xyz());
            if (isShadowed(origin, key(static_cast<uint32_t>(light.w)))) continue;
            arrived += average(light.xyz());
            color_ += light.xyz();
        }
        RAYLOOM_UNROLL
        for (const Vec4& light : lights.strongest) lights.rest += light.xyz();
        color_ += lights.rest * (asked > 0 ? arrived / asked : 0.5F);
    }

    RAYLOOM_HD bool isShadowed(Vec3 origin, const KeyLight& light) const {
        if (light.links.shadowing == LinkGroup::Nothing) return false;
        const Vec3 towards = light.distant ? light.position : light.position - origin;
        const Ray ray{origin, 0, towards,
                      light.distant ? kInfinity : kShadowReach - light.shadowMargin / length(towards)};
        const auto blocks = [&](const Hit& hit) {
            return hit.object != light.object &&
                   (!scene_.filtersShadows || (isShadowLinked(scene_, hit.object, light.links.shadowing) &&
                                               isMostlyOpaque<Kind == Tracing::General>(scene_, hit)));
        };
        return bvh::traceRay<HitMode::Any, Kind != Tracing::InPlace>(scene_.bvh, ray, blocks).found();
    }

    const FlatScene& scene_;
    const PreviewLighting& lighting_;
    const Views& views_;
    uint32_t view_;

    Vec3 color_{};
    float travelled_ = 0;
    bool reflected_ = false;
    /// Whether the ray has passed through a solid, though a preview does not bend it.
    bool refracted_ = false;
    /// The strongest reflection so far, and what it adds if a stronger one takes its ray.
    struct {
        Vec3 origin, direction, weight, blurred;
    } mirror_{};
};

/// One point of each pixel. With several, `sums` gathers them, and the last pass writes their mean.
struct PreviewPass {
    uint32_t index, count;
    Vec2 within;
    const Hit* hits;
    Vec4* sums;
};

template <Tracing Kind> struct ShadePreview {
    static constexpr BlockShape kBlockShape{128, Kind == Tracing::General ? 4 : 5};

    FlatScene shared;
    Views views;
    PreviewLighting lighting;
    PreviewPass pass;
    ColorOutput out;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const Views::Pixel pixel = views.tiled(i);
        if (!views.contains(pixel)) return;
        const uint32_t index = views.indexOf(pixel);
        const FlatScene scene = shared.inWorld(views.world(pixel.view));
        const Ray ray = views.ray(pixel, pass.within);
        const Hit hit = pass.hits[index];
        const Vec3 color =
            ray.direction == Vec3{} ? Vec3{} : PreviewShader<Kind>(scene, lighting, views, pixel.view).shade(ray, hit);
        Vec4 sum =
            Vec4::from(isFinite(color) ? max(Vec3{}, color) * views.camera.exposure : Vec3{}, hit.found() ? 1 : 0);
        if (pass.index > 0) sum = sum + pass.sums[index];
        if (pass.index + 1 < pass.count) {
            pass.sums[index] = sum;
        } else {
            out.write(index, sum * (1 / static_cast<float>(pass.count)));
        }
    }
};

}  // namespace rayloom
