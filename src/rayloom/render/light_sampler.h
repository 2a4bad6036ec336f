// Chooses among all of a scene's lights, and finds those that a ray runs into.
#pragma once

#include "rayloom/render/light_shapes.h"
#include "rayloom/render/surface.h"

namespace rayloom {

/// A shadow ray stops this share short of its light, so that a light may lie flush on a wall.
inline constexpr float kShadowReach = 1.0F - 1e-4F;

/// Each distant light and each environment gets an equal share of the samples, and so do all nearby
/// sources together. Among those, the choice goes by power.
class LightSampler {
public:
    HOST_DEVICE explicit LightSampler(const FlatScene& scene)
        : scene_(scene),
          lights_(scene.lights),
          groups_(lights_.distantCount + static_cast<uint32_t>(lights_.environments.size()) +
                  (lights_.sources.isEmpty() ? 0 : 1)) {}

    struct Sample {
        Incident light;
        /// The chance of this light, which `light.pdf` leaves out.
        float chance;
        LightLinks links;
    };

    /// How much of a light's worth in one direction goes to light sampling; the rest goes to the BSDF's rays.
    /// Those rays know nothing of shadow links, so a linked light leaves them only its sharp reflections.
    static HOST_DEVICE float lightShare(float lightPdf, float bsdfPdf, LightLinks links) {
        constexpr float kSharpPdf = 100;
        if (links.shadowing == LinkGroup::Everything || lightPdf == kInfinity) return misWeight(lightPdf, bsdfPdf);
        return bsdfPdf < kSharpPdf ? 1 : 0;
    }

    HOST_DEVICE Sample sample(Vec3 from, uint32_t choiceBits, Vec2 u) const {
        if (groups_ == 0) return {};
        const uint64_t scaled = uint64_t{choiceBits} * groups_;
        const auto group = static_cast<uint32_t>(scaled >> 32);
        const auto restBits = static_cast<uint32_t>(scaled);
        if (group < lights_.environments.size())
            return {environment(group).sample(restBits, u), groupChance(), lights_.environments[group].links};

        const uint32_t distant = group - static_cast<uint32_t>(lights_.environments.size());
        const bool isDistant = distant < lights_.distantCount;
        const uint32_t source = isDistant ? lights_.nearbyCount() + distant : lights_.sources.pick(restBits);
        const float chance = isDistant ? groupChance() : sourceChance(source);
        if (!isDistant && source >= lights_.nearbyCount()) return {sampleTriangleSource(from, source, u), chance, {}};
        return {analytic(source).sample(from, u), chance, lights_.analytic[source].links};
    }

    /// The light of the analytic lights and environments that a ray meets up to `hitDistance`, weighted
    /// against light sampling. Lights do not block rays or one another. `leaving` is the links of the
    /// object that the ray leaves.
    HOST_DEVICE Vec3 emittedAlong(const Ray& ray, float hitDistance, float bsdfPdf, Membership leaving,
                                  bool fromCamera) const {
        Vec3 sum{};
        const auto add = [&](const Incident& light, float chance, LightLinks links) {
            if (fromCamera || isMember(scene_.linkRuns, leaving, links.lit))
                sum += light.radiance * (1.0F - lightShare(light.pdf * chance, bsdfPdf, links));
        };
        const Ray reach{ray.origin, ray.tMin, ray.direction, min(ray.tMax, hitDistance / kShadowReach)};
        lights_.tree.forEachBox(reach, [&](uint32_t source) {
            const Incident light = analytic(source).along(ray.origin, ray.direction);
            if (light.pdf > 0 && light.distance >= reach.tMin && light.distance <= reach.tMax)
                add(light, sourceChance(source), lights_.analytic[source].links);
        });
        if (hitDistance < kInfinity) return sum;
        for (uint32_t i = lights_.nearbyCount(); i < lights_.analytic.size(); ++i)
            add(analytic(i).along(ray.origin, ray.direction), groupChance(), lights_.analytic[i].links);
        for (uint32_t i = 0; i < lights_.environments.size(); ++i) {
            if (!fromCamera || lights_.environments[i].cameraVisible)
                add(environment(i).along(ray.direction), groupChance(), lights_.environments[i].links);
        }
        return sum;
    }

    /// The density with which `sample` would have found a hit on an emissive object.
    HOST_DEVICE float densityOf(const Hit& hit, const SurfacePoint::Shape& shape, Vec3 direction,
                                float distance) const {
        return sourceChance(lights_.firstSourceOf[indexOf(hit.object)] + hit.triangle) *
               triangleDensity(shape, direction, distance);
    }

private:
    HOST_DEVICE LightShape analytic(uint32_t index) const { return {lights_.analytic[index], scene_.textures}; }
    HOST_DEVICE EnvironmentShape environment(uint32_t index) const {
        return {lights_.environments[index], scene_.textures};
    }
    HOST_DEVICE float groupChance() const { return 1.0F / static_cast<float>(groups_); }
    HOST_DEVICE float sourceChance(uint32_t source) const {
        return lights_.sources.isEmpty() ? 0 : groupChance() * lights_.sources.chance(source);
    }

    static HOST_DEVICE float triangleDensity(const SurfacePoint::Shape& shape, Vec3 direction, float distance) {
        return square(distance) / max(1e-30F, shape.area * std::fabs(dot(direction, shape.normal)));
    }

    /// Triangles glow on both sides.
    HOST_DEVICE Incident sampleTriangleSource(Vec3 from, uint32_t source, Vec2 u) const {
        const auto& objects = lights_.emissiveObjects;
        const EmissiveObject owner = objects[findInterval(static_cast<uint32_t>(objects.size()), source,
                                                          [&](uint32_t i) { return objects[i].first; })];
        const SurfacePoint point(scene_, {0, sampleTriangle(u), owner.object, source - owner.first});
        const SurfacePoint::Shape shape = point.shape();
        const Vec3 offset = shape.departure(from - shape.position) - from;
        const float distance = length(offset);
        const Material& material = point.material();
        return {point.emission(material) * point.presence(material),
                triangleDensity(shape, offset / distance, distance), offset / distance, distance};
    }

    const FlatScene& scene_;
    const LightsView& lights_;
    uint32_t groups_;
};

}  // namespace rayloom
