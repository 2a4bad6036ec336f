// Chooses among all of a scene's lights, and finds those that a ray runs into.
#pragma once

#include "rayloom/render/light_shapes.h"
#include "rayloom/render/settings.h"
#include "rayloom/scene/surface.h"

namespace rayloom {

/// A shadow ray stops this share short of its light, so that a light may lie flush on a wall.
inline constexpr float kShadowReach = 1.0F - 1e-4F;

/// How a point takes light. A path carries it along to the next hit, where lights are weighed as they were seen there.
struct Reception {
    /// Of the true surface, on the lit side.
    ByteDirection normal;
    bool fromBothSides : 1;
    /// Whether ReSTIR samples the lights for it.
    bool resampled : 1;
    Membership links;
};

struct Receiver {
    Vec3 position;
    Reception reception;

    /// As the light tree takes it.
    RAYLOOM_HD Vec3 normal() const { return reception.fromBothSides ? Vec3{} : reception.normal.get(); }
};

/// A point on a light, as the random numbers that lead to it. So it moves with the light.
struct alignas(16) LightPoint {
    static constexpr uint32_t kEnvironmentBit = 1U << 31;

    /// A source, an environment's index with the bit above, or `kNone`.
    uint32_t light = kNone;
    uint32_t cellBits = 0;
    Vec2 u{};

    RAYLOOM_HD bool exists() const { return light != kNone; }
    RAYLOOM_HD bool isEnvironment() const { return (light & kEnvironmentBit) != 0; }
};

/// Each distant light and each environment gets an equal share of the samples, and so does the tree of all other
/// sources.
class LightSampler {
public:
    /// The sources may be of an earlier time than the scene, for `arrival` alone.
    RAYLOOM_HD LightSampler(const FlatScene& scene, const SourcesView& sources, LightPicking picking)
        : scene_(scene), sources_(sources), picking_(picking) {}

    struct Pick {
        LightPoint point;
        float chance = 0;
    };

    RAYLOOM_HD Pick pick(const Receiver& receiver, uint32_t choiceBits, Vec2 u) const {
        const uint64_t scaled = uint64_t{choiceBits} * groupCount();
        const auto group = static_cast<uint32_t>(scaled >> 32);
        const auto restBits = static_cast<uint32_t>(scaled);
        const auto environments = static_cast<uint32_t>(scene_.lights.environments.size());
        if (group < environments) return {{group | LightPoint::kEnvironmentBit, restBits, u}, groupChance()};
        if (group - environments < sources_.distant.size())
            return {{sources_.distant[group - environments], 0, u}, groupChance()};
        if (sources_.tree.nodes == nullptr) return {};
        if (picking_ == LightPicking::Uniform) {
            const auto source = static_cast<uint32_t>(uint64_t{restBits} * sources_.count() >> 32);
            return isDistant(source) ? Pick{} : Pick{{source, 0, u}, chanceOf(receiver, source)};
        }
        const LightTreeView::Pick chosen = sources_.tree.pick(receiver.position, receiver.normal(), restBits);
        return {{chosen.light, 0, u}, groupChance() * chosen.chance};
    }

    /// With which `pick` gives this light.
    RAYLOOM_HD float chanceOf(const Receiver& receiver, uint32_t light) const {
        if (light == kNone) return 0;
        if (LightPoint{light}.isEnvironment() || isDistant(light)) return groupChance();
        if (sources_.tree.nodes == nullptr) return 0;
        return groupChance() * (picking_ == LightPicking::Uniform
                                    ? 1.0F / static_cast<float>(sources_.count())
                                    : sources_.tree.chance(receiver.position, receiver.normal(), light));
    }

    struct Arrival {
        /// Its `pdf` leaves out the chance of the light.
        Incident light;
        LightLinks links;

        RAYLOOM_HD bool isLit() const { return light.pdf > 0 && maxComponent(light.radiance) > 0; }
        /// The radiance over the density, which is what a sample of it is worth.
        RAYLOOM_HD Vec3 worth() const { return light.pdf == kInfinity ? light.radiance : light.radiance / light.pdf; }
    };

    /// Without the textures of sources, which `withTexture` adds.
    RAYLOOM_HD Arrival arrival(const LightPoint& point, const Receiver& receiver) const {
        if (!point.exists()) return {};
        Arrival result{};
        if (point.isEnvironment()) {
            const EnvironmentRecord& record = scene_.lights.environments[point.light & ~LightPoint::kEnvironmentBit];
            result = {EnvironmentShape(record, scene_.textures).sample(point.cellBits, point.u), record.links};
        } else if (sources_.isAnalytic(point.light)) {
            result = {analytic(point.light).sample(receiver.position, point.u), sources_.analytic[point.light].links};
        } else if (sources_.isSphere(point.light)) {
            result.light = sampleSphere(sources_.sphere(point.light), receiver.position, point.u);
        } else {
            result.light = sampleGlow(bvh::loadRecord(&sources_.triangle(point.light)), receiver.position, point.u);
        }
        return isMember(scene_.linkRuns, receiver.reception.links, result.links.lit) ? result : Arrival{};
    }

    RAYLOOM_HD Arrival withTexture(const LightPoint& point, Arrival arrival) const {
        if (point.isEnvironment()) return arrival;
        Hit varying;
        if (sources_.isAnalytic(point.light)) {
            arrival.light.radiance = arrival.light.radiance * analytic(point.light).textureAt(point.u);
        } else if (sources_.isSphere(point.light)) {
            const EmissiveSphere& sphere = sources_.sphere(point.light);
            if (!sphere.isUniform) varying = pointOnMesh(sphere.object, point.u);
        } else if (const GlowingTriangle& source = sources_.triangle(point.light); source.varies) {
            varying = {0, sampleTriangle(point.u), source.object, source.triangle};
        }
        if (varying.found()) {
            const SurfacePoint surface(scene_, varying);
            const Material& material = surface.material();
            arrival.light.radiance = surface.emission(material) * surface.presence(material);
        }
        return arrival;
    }

    /// How much of a light's worth in one direction goes to light sampling, which finds it with density `lightPdf`. The
    /// rest goes to the BSDF's rays.
    static RAYLOOM_HD float lightShare(LightLinks links, float lightPdf, float bsdfPdf) {
        // Those rays know nothing of shadow links, so a linked light leaves them only its sharp reflections.
        constexpr float kSharpPdf = 100;
        if (links.shadowing == LinkGroup::Everything || lightPdf == kInfinity) return misWeight(lightPdf, bsdfPdf);
        return bsdfPdf < kSharpPdf ? 1 : 0;
    }

    /// Below this density of the BSDF, ReSTIR takes all of the light.
    static constexpr float kBroadPdf = 1;

    /// `lightShare` for ReSTIR, whose density is not known. Any guess keeps the mean. This one is that it finds the
    /// right light among a hundred, and among any number unless the reflection is sharp.
    RAYLOOM_HD float resampledShare(const Arrival& arrival, float bsdfPdf) const {
        constexpr float kEasyCount = 100;
        constexpr float kEasyPdf = 2000;
        if (bsdfPdf < kBroadPdf) return 1;
        const float pdf = arrival.light.pdf;
        return lightShare(arrival.links,
                          max(min(pdf, kEasyPdf), pdf * min(1.0F, kEasyCount / static_cast<float>(sources_.count()))),
                          bsdfPdf);
    }

    /// The share of a light that goes to a ray which has found it.
    RAYLOOM_HD float rayShare(const Receiver& from, uint32_t light, const Arrival& arrival, float bsdfPdf) const {
        if (bsdfPdf == kInfinity) return 1;
        return 1.0F - (from.reception.resampled
                           ? resampledShare(arrival, bsdfPdf)
                           : lightShare(arrival.links, arrival.light.pdf * chanceOf(from, light), bsdfPdf));
    }

    /// The light of the analytic lights and environments that a ray meets up to `hitDistance`, weighted
    /// against light sampling. Lights do not block rays or one another.
    RAYLOOM_HD Vec3 emittedAlong(const Ray& ray, float hitDistance, float bsdfPdf, const Reception& leaving,
                                 bool fromCamera) const {
        Vec3 sum{};
        const auto add = [&](uint32_t light, const Arrival& arrival) {
            if (arrival.isLit() && (fromCamera || isMember(scene_.linkRuns, leaving.links, arrival.links.lit)))
                sum += arrival.light.radiance * rayShare({ray.origin, leaving}, light, arrival, bsdfPdf);
        };
        // Only a camera ray has no density, and it keeps that through thin-walled surfaces.
        const auto shows = [&](uint32_t source) {
            return bsdfPdf < kInfinity || sources_.analytic[source].cameraVisible;
        };
        const Ray reach{ray.origin, ray.tMin, ray.direction, min(ray.tMax, hitDistance / kShadowReach)};
        sources_.hittable.forEachBox(reach, [&](uint32_t source) {
            if (!shows(source)) return;
            const Incident light = analytic(source).along(ray.origin, ray.direction);
            if (light.distance >= reach.tMin && light.distance <= reach.tMax)
                add(source, {light, sources_.analytic[source].links});
        });
        if (hitDistance < kInfinity) return sum;
        // Any environment stands for the chance of a group.
        constexpr uint32_t kGroup = LightPoint::kEnvironmentBit;
        for (const uint32_t source : sources_.distant) {
            if (shows(source))
                add(kGroup, {analytic(source).alongDistant(ray.direction), sources_.analytic[source].links});
        }
        for (const EnvironmentRecord& record : scene_.lights.environments) {
            if (!fromCamera || record.cameraVisible)
                add(kGroup, {EnvironmentShape(record, scene_.textures).along(ray.direction), record.links});
        }
        return sum;
    }

    /// The share of an emissive surface's light that goes to a ray which has hit it at `distance`.
    RAYLOOM_HD float rayShare(const Receiver& from, Vec3 direction, float distance, const Hit& hit,
                              const SurfacePoint::Shape& shape, float bsdfPdf) const {
        const uint32_t source = sources_.sourceOf(hit.object, hit.triangle);
        float pdf = triangleDensity(shape.normal * shape.area, direction, distance);
        if (sources_.isSphere(source)) {
            const SphereCone cone(sources_.sphere(source), from.position);
            pdf = cone.exists() ? cone.pdf(direction) : pdf / static_cast<float>(triangleCount(hit.object));
        }
        return rayShare(from, source, {.light = {.pdf = pdf}}, bsdfPdf);
    }

private:
    RAYLOOM_HD uint32_t triangleCount(ObjectId object) const {
        return scene_.geometry.triangleCounts[indexOf(scene_.geometry.objects[indexOf(object)].mesh)];
    }

    /// Every triangle is as likely.
    RAYLOOM_HD Hit pointOnMesh(ObjectId object, Vec2 u) const {
        const uint32_t count = triangleCount(object);
        const uint32_t triangle = cellOf(u.x, count);
        const float rest = saturate(u.x * static_cast<float>(count) - static_cast<float>(triangle));
        return {0, sampleTriangle({rest, u.y}), object, triangle};
    }

    /// The sphere may be of an earlier time, but its object must still be there.
    RAYLOOM_HD Incident sampleSphere(const EmissiveSphere& sphere, Vec3 from, Vec2 u) const {
        if (const SphereCone cone(sphere, from); cone.exists()) return cone.sample(u);
        if (sphere.radiance == Vec3{}) return {};
        const SurfacePoint::Shape shape =
            SurfacePoint(scene_, pointOnMesh(sphere.object, u)).shapeUnder(sphere.toWorld);
        const Vec3 offset = shape.departure(from - shape.position) - from;
        const float distance = length(offset);
        const Vec3 areaVector = shape.normal * (shape.area * static_cast<float>(triangleCount(sphere.object)));
        return {sphere.radiance, triangleDensity(areaVector, offset / distance, distance), offset / distance, distance};
    }

    RAYLOOM_HD LightShape analytic(uint32_t source) const { return {sources_.analytic[source], scene_.textures}; }
    RAYLOOM_HD bool isDistant(uint32_t source) const {
        return sources_.isAnalytic(source) && sources_.analytic[source].kind == LightKind::Distant;
    }
    RAYLOOM_HD uint32_t groupCount() const {
        return static_cast<uint32_t>(scene_.lights.environments.size() + sources_.distant.size()) +
               (sources_.tree.nodes != nullptr ? 1 : 0);
    }
    RAYLOOM_HD float groupChance() const { return 1.0F / static_cast<float>(groupCount()); }

    const FlatScene& scene_;
    const SourcesView& sources_;
    LightPicking picking_;
};

}  // namespace rayloom
