// The colour of one point of a preview, from its first hit.
#pragma once

#include "rayloom/render/color_output.h"
#include "rayloom/render/encounter.h"
#include "rayloom/render/light_sampler.h"
#include "rayloom/render/sky.h"
#include "rayloom/render/surroundings.h"

namespace rayloom {

struct PreviewLighting {
    AlbedoTable albedo;
    /// View by view.
    const KeyLight* keys;
    uint32_t keysEach;
    const Surroundings* surroundings;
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
        const SourcesView& sources = scene_.lights.sources;
        const auto shape = [&](uint32_t source) { return LightShape(sources.analytic[source], scene_.textures); };
        const Ray reach{ray.origin, ray.tMin, ray.direction, min(ray.tMax, distance / kShadowReach)};
        const auto shows = [&](uint32_t source) {
            return reflected_ || refracted_ || sources.analytic[source].cameraVisible;
        };
        Vec3 sum{};
        sources.hittable.forEachBox(reach, [&](uint32_t source) {
            if (!shows(source)) return;
            const Incident light = shape(source).along(ray.origin, ray.direction);
            if (light.distance >= reach.tMin && light.distance <= reach.tMax) sum += light.radiance * strength(source);
        });
        if (distance < kInfinity) return sum;
        for (const uint32_t source : sources.distant.first(reflected_ ? 0 : sources.distant.size())) {
            if (shows(source)) sum += shape(source).alongDistant(ray.direction).radiance * strength(source);
        }
        for (const EnvironmentRecord& record : scene_.lights.environments) {
            if (reflected_ || record.cameraVisible)
                sum += EnvironmentShape(record, scene_.textures).around(ray.direction, 0) * strength(kNone);
        }
        return sum;
    }

    RAYLOOM_HD Vec3 ambient(Vec3 direction, float roughness) const {
        return lighting_.surroundings[view_].radiance(direction,
                                                      lighting_.sky.around(direction, roughness) * strength(kNone));
    }

    /// Adds its light, moves the ray on to its far side, and returns the weight with which that goes on.
    RAYLOOM_HD Vec3 shadeSurface(Ray& ray, const Hit& hit, Vec3 weight) {
        const Camera& camera = views_.camera;
        const float pixel = std::fabs(camera.windowMax.y - camera.windowMin.y) / static_cast<float>(views_.height);
        const SurfacePoint point(scene_, hit);
        const SurfacePoint::Shape shape = point.shape();
        const Material& material = point.material();
        const float presence = Kind == Tracing::General ? point.presence(material) : 1;
        // With one point a pixel, the mip levels have to do all the filtering. Half of the slant is a middle way.
        const float width = pixel * (camera.orthographic ? length(camera.toWorld.column(1)) : travelled_) *
                            inverseSqrt(max(0.05F, std::fabs(dot(ray.direction, shape.normal))));
        const BsdfShares bsdf = bsdfAt(point, shape, lighting_.albedo, ray.direction, width, false).shares();
        refracted_ |= bsdf.passing > 0 && material.inputs.canRefract() && enclosesVolume(point, material);
        const Vec3 own = weight * presence;
        const Vec3 origin = shape.departure(-ray.direction);
        const Vec3 trueNormal = shape.normalTowards(-ray.direction);
        color_ += own * (point.emission(material) + bsdf.diffuse * ambient(bsdf.normal, 1));
        const bool mirrors = addReflection(bsdf, own, origin, ray.direction, trueNormal);

        ShadowedLights lights;
        for (uint32_t index = 0; index < lighting_.keysEach; ++index) {
            const KeyLight& source = key(index);
            const KeyLight::Arrival light = source.at(scene_, origin);
            if (dot(light.direction, trueNormal) <= 0 || dot(light.direction, bsdf.normal) <= 0 ||
                !isMember(scene_.linkRuns, point.object().links, source.links.lit))
                continue;
            lights.add(own * light.irradiance * response(bsdf, -ray.direction, light, source, mirrors && source.seen),
                       index);
        }
        ray = {shape.departure(ray.direction), 0, ray.direction, ray.tMax - hit.t};
        const Vec3 onward = weight * (1 - presence * (1 - bsdf.passing));
        addShadowed(lights, origin, maxComponent(own) > 0.25F ? ShadowedLights::kMost : 1);
        return onward;
    }

    /// Returns whether the surface has taken the one ray.
    RAYLOOM_HD bool addReflection(const BsdfShares& bsdf, Vec3 weight, Vec3 origin, Vec3 incoming, Vec3 trueNormal) {
        if (bsdf.specular == Vec3{} && bsdf.coat == 0) return false;
        Vec3 direction = reflect(-incoming, bsdf.normal);
        if (dot(direction, trueNormal) < 0) direction = -reflect(direction, trueNormal);
        const Vec3 blurred = ambient(direction, bsdf.roughness);
        const Vec3 sharp =
            weight * (bsdf.specular * sharpness(bsdf.roughness) + Vec3::all(bsdf.coat * sharpness(bsdf.coatRoughness)));
        const bool mirrors = !reflected_ && maxComponent(sharp) > max(kFaint, maxComponent(mirror_.weight));
        color_ += (weight * (bsdf.specular + Vec3::all(bsdf.coat)) - (mirrors ? sharp : Vec3{})) * blurred;
        if (!mirrors) return false;
        color_ += mirror_.blurred;
        mirror_ = {origin, direction, sharp, sharp * blurred};
        return true;
    }

    /// The BSDF times the cosine. A light's size widens its highlights, which fade where the ray shows the light
    /// itself.
    static RAYLOOM_HD Vec3 response(const BsdfShares& bsdf, Vec3 out, const KeyLight::Arrival& light,
                                    const KeyLight& source, bool isMirrored) {
        const auto upright = [&](Vec3 v) {
            return Vec3{length(cross(v, bsdf.normal)), 0, max(1e-4F, dot(v, bsdf.normal))};
        };
        const auto highlight = [&](float roughness) {
            const float spread = 0.5F * (source.distant ? source.radius : source.radius / light.distance);
            const Ggx lobe{clamp(std::sqrt(square(square(roughness)) + square(spread)), 2e-3F, 1.0F)};
            return 0.25F * lobe.visibleDensity(upright(out), upright(normalize(out + light.direction))) *
                   lobe.unshadowed(upright(out), upright(light.direction)) *
                   (isMirrored ? 1 - sharpness(roughness) : 1);
        };
        Vec3 sum = bsdf.diffuse * (dot(light.direction, bsdf.normal) / kPi);
        if (bsdf.specular != Vec3{}) sum += bsdf.specular * (highlight(bsdf.roughness) / bsdf.unshadowed);
        if (bsdf.coat > 0) sum += Vec3::all(bsdf.coat * highlight(bsdf.coatRoughness));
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
        const Ray ray{origin, 0, towards, light.distant ? kInfinity : kShadowReach - light.clearance / length(towards)};
        const auto blocks = [&](const Hit& hit) {
            return hit.object != light.object &&
                   (!scene_.filtersShadows ||
                    (isMember(scene_.linkRuns, scene_.geometry.objects[indexOf(hit.object)].links,
                              light.links.shadowing) &&
                     blocksLight<Kind>(scene_, hit)));
        };
        return bvh::traceRay<HitMode::Any, Kind != Tracing::InPlace>(scene_.trees, ray, blocks).found();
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
template <Tracing Kind> struct ShadePreview {
    static constexpr BlockShape kBlockShape{128, Kind == Tracing::General ? 4 : 5};

    FlatScene shared;
    Views views;
    PreviewLighting lighting;
    Vec2 within;
    const Hit* hits;
    uint32_t pass, passes;
    Vec4* sums;
    ColorOutput out;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const Views::Pixel pixel = views.tiled(i);
        if (!views.contains(pixel)) return;
        const uint32_t index = views.indexOf(pixel);
        const FlatScene scene = shared.inWorld(views.world(pixel.view));
        const Ray ray = views.ray(pixel, within);
        const Hit hit = hits[index];
        const Vec3 color =
            ray.direction == Vec3{} ? Vec3{} : PreviewShader<Kind>(scene, lighting, views, pixel.view).shade(ray, hit);
        Vec4 sum =
            Vec4::from(isFinite(color) ? max(Vec3{}, color) * views.camera.exposure : Vec3{}, hit.found() ? 1 : 0);
        if (pass > 0) sum = sum + sums[index];
        if (pass + 1 < passes) {
            sums[index] = sum;
        } else {
            out.write(index, sum * (1 / static_cast<float>(passes)));
        }
    }
};

}  // namespace rayloom
