// Chooses among all of a scene's lights, and finds those that a ray runs into.
#pragma once

#include "rayloom/scene/material_point.h"
#include "rayloom/shading/light_picking.h"
#include "rayloom/shading/light_shapes.h"
#include "rayloom/shading/receiver.h"

namespace rayloom {

/// A shadow ray stops this share short of its light, so that a light may lie flush on a wall.
inline constexpr float kShadowReach = 1.0F - 1e-4F;

/// A point on a light, as the random numbers that lead to it. So it moves with the light.
struct alignas(16) LightPoint {
    static constexpr uint32_t kEnvironmentBit = 1U << 31;

    /// An emitter, an environment's index with the bit above, or `kNone`.
    uint32_t light = kNone;
    uint32_t cellBits = 0;
    Vec2 u{};

    RAYLOOM_HD bool exists() const { return light != kNone; }
    RAYLOOM_HD bool isEnvironment() const { return (light & kEnvironmentBit) != 0; }
};

/// Each distant light and each environment gets an equal share of the samples, and so does the tree of all other
/// emitters.
class LightSampler {
public:
    /// The emitters may be of an earlier time than the scene, for `arrival` alone.
    RAYLOOM_HD LightSampler(const FlatScene& scene, const EmittersView& emitters, LightPicking picking)
        : scene_(scene), emitters_(emitters), picking_(picking) {}

    struct Pick {
        LightPoint point;
        float pmf = 0;
    };

    RAYLOOM_HD Pick pick(const Receiver& receiver, uint32_t choiceBits, Vec2 u) const {
        const uint64_t scaled = uint64_t{choiceBits} * groupCount();
        const auto group = static_cast<uint32_t>(scaled >> 32);
        const auto restBits = static_cast<uint32_t>(scaled);
        const auto environments = static_cast<uint32_t>(scene_.lights.environments.size());
        if (group < environments) return {{group | LightPoint::kEnvironmentBit, restBits, u}, groupPmf()};
        if (group - environments < emitters_.distant.size())
            return {{emitters_.distant[group - environments], 0, u}, groupPmf()};
        if (emitters_.tree.nodes == nullptr) return {};
        if (picking_ == LightPicking::Uniform) {
            const auto emitter = static_cast<uint32_t>(uint64_t{restBits} * emitters_.count() >> 32);
            return isDistant(emitter) ? Pick{} : Pick{{emitter, 0, u}, pmfOf(receiver, emitter)};
        }
        const LightTreeView::Pick chosen = emitters_.tree.pick(receiver.position, receiver.normal(), restBits);
        return {{chosen.light, 0, u}, groupPmf() * chosen.pmf};
    }

    /// With which `pick` gives this light.
    RAYLOOM_HD float pmfOf(const Receiver& receiver, uint32_t light) const {
        if (light == kNone) return 0;
        if (LightPoint{light}.isEnvironment() || isDistant(light)) return groupPmf();
        if (emitters_.tree.nodes == nullptr) return 0;
        return groupPmf() * (picking_ == LightPicking::Uniform
                                 ? 1.0F / static_cast<float>(emitters_.count())
                                 : emitters_.tree.pmf(receiver.position, receiver.normal(), light));
    }

    struct LightSample {
        /// Its `pdf` leaves out the probability of the light.
        Incident light;
        LightLinks links;

        RAYLOOM_HD bool isLit() const { return light.pdf > 0 && maxComponent(light.radiance) > 0; }
        /// The radiance over the density, which is what a sample of it contributes.
        RAYLOOM_HD Vec3 contribution() const {
            return light.pdf == kInfinity ? light.radiance : light.radiance / light.pdf;
        }
    };

    /// Without the textures of emitters, which `withTexture` adds.
    RAYLOOM_HD LightSample arrival(const LightPoint& point, const Receiver& receiver) const {
        if (!point.exists()) return {};
        LightSample result{};
        if (point.isEnvironment()) {
            const EnvironmentRecord& record = scene_.lights.environments[point.light & ~LightPoint::kEnvironmentBit];
            result = {EnvironmentShape(record, scene_.textures).sample(point.cellBits, point.u), record.links};
        } else if (emitters_.isAnalytic(point.light)) {
            result = {analytic(point.light).sample(receiver.position, point.u), emitters_.analytic[point.light].links};
        } else if (emitters_.isSphere(point.light)) {
            result.light = sampleSphere(emitters_.sphere(point.light), receiver.position, point.u);
        } else {
            result.light =
                sampleEmissiveTriangle(bvh::loadRecord(&emitters_.triangle(point.light)), receiver.position, point.u);
        }
        return isMember(scene_.linkRuns, receiver.reception.links, result.links.lit) ? result : LightSample{};
    }

    RAYLOOM_HD LightSample withTexture(const LightPoint& point, LightSample arrival) const {
        if (point.isEnvironment()) return arrival;
        Hit varying;
        if (emitters_.isAnalytic(point.light)) {
            arrival.light.radiance = arrival.light.radiance * analytic(point.light).textureAt(point.u);
        } else if (emitters_.isSphere(point.light)) {
            const EmissiveSphere& sphere = emitters_.sphere(point.light);
            if (!sphere.isUniform) varying = pointOnMesh(sphere.object, point.u);
        } else if (const EmissiveTriangle& emitter = emitters_.triangle(point.light); emitter.varies) {
            varying = {0, sampleTriangle(point.u), emitter.object, emitter.triangle};
        }
        if (varying.found()) {
            const MaterialPoint surface(scene_, varying);
            arrival.light.radiance = surface.emission() * surface.presence();
        }
        return arrival;
    }

    /// The MIS weight of light sampling, which finds a direction with density `lightPdf`, against BSDF sampling.
    static RAYLOOM_HD float lightMisWeight(LightLinks links, float lightPdf, float bsdfPdf) {
        // Those rays know nothing of shadow links, so a linked light leaves them only its sharp reflections.
        constexpr float kSharpPdf = 100;
        if (links.shadowing == LinkGroup::Everything || lightPdf == kInfinity) return misWeight(lightPdf, bsdfPdf);
        return bsdfPdf < kSharpPdf ? 1 : 0;
    }

    /// Below this density of the BSDF, ReSTIR takes all of the light.
    static constexpr float kBroadPdf = 1;

    /// `lightMisWeight` for ReSTIR, whose density is not known. Any guess keeps the mean. This one is that it finds the
    /// right light among a hundred, and among any number unless the reflection is sharp.
    RAYLOOM_HD float resampledMisWeight(const LightSample& arrival, float bsdfPdf) const {
        constexpr float kEasyCount = 100;
        constexpr float kEasyPdf = 2000;
        if (bsdfPdf < kBroadPdf) return 1;
        const float pdf = arrival.light.pdf;
        return lightMisWeight(
            arrival.links, max(min(pdf, kEasyPdf), pdf * min(1.0F, kEasyCount / static_cast<float>(emitters_.count()))),
            bsdfPdf);
    }

    /// The MIS weight of a BSDF sample that has found a light.
    RAYLOOM_HD float bsdfMisWeight(const Receiver& from, uint32_t light, const LightSample& arrival,
                                   float bsdfPdf) const {
        if (bsdfPdf == kInfinity) return 1;
        return 1.0F - (from.reception.resampled
                           ? resampledMisWeight(arrival, bsdfPdf)
                           : lightMisWeight(arrival.links, arrival.light.pdf * pmfOf(from, light), bsdfPdf));
    }

    /// The light of the analytic lights and environments that a ray meets up to `hitDistance`, weighted
    /// against light sampling. Lights do not block rays or one another.
    RAYLOOM_HD Vec3 emittedAlong(const Ray& ray, float hitDistance, float bsdfPdf, const Reception& leaving,
                                 bool fromCamera) const {
        Vec3 sum{};
        const auto add = [&](uint32_t light, const LightSample& arrival) {
            if (arrival.isLit() && (fromCamera || isMember(scene_.linkRuns, leaving.links, arrival.links.lit)))
                sum += arrival.light.radiance * bsdfMisWeight({ray.origin, leaving}, light, arrival, bsdfPdf);
        };
        // Only a camera ray has no density, and it keeps that through thin-walled surfaces.
        const auto shows = [&](uint32_t emitter) {
            return bsdfPdf < kInfinity || emitters_.analytic[emitter].cameraVisible;
        };
        const Ray reach{ray.origin, ray.tMin, ray.direction, min(ray.tMax, hitDistance / kShadowReach)};
        emitters_.hittable.forEachBox(reach, [&](uint32_t emitter) {
            if (!shows(emitter)) return;
            const Incident light = analytic(emitter).along(ray.origin, ray.direction);
            if (light.distance >= reach.tMin && light.distance <= reach.tMax)
                add(emitter, {light, emitters_.analytic[emitter].links});
        });
        if (hitDistance < kInfinity) return sum;
        // Any environment stands for the probability of a group.
        constexpr uint32_t kGroup = LightPoint::kEnvironmentBit;
        for (const uint32_t emitter : emitters_.distant) {
            if (shows(emitter))
                add(kGroup, {analytic(emitter).alongDistant(ray.direction), emitters_.analytic[emitter].links});
        }
        for (const EnvironmentRecord& record : scene_.lights.environments) {
            if (!fromCamera || record.cameraVisible)
                add(kGroup, {EnvironmentShape(record, scene_.textures).along(ray.direction), record.links});
        }
        return sum;
    }

    /// The same for an emissive surface that it has hit at `distance`.
    RAYLOOM_HD float bsdfMisWeight(const Receiver& from, Vec3 direction, float distance, const Hit& hit,
                                   const TriangleShape& shape, float bsdfPdf) const {
        const uint32_t emitter = emitters_.emitterOf(hit.object, hit.triangle);
        float pdf = triangleDensity(shape.normal * shape.area, direction, distance);
        if (emitters_.isSphere(emitter)) {
            const SphereCone cone(emitters_.sphere(emitter), from.position);
            pdf = cone.exists() ? cone.pdf(direction) : pdf / static_cast<float>(triangleCount(hit.object));
        }
        return bsdfMisWeight(from, emitter, {.light = {.pdf = pdf}}, bsdfPdf);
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
        const TriangleShape shape = MeshPoint(scene_, pointOnMesh(sphere.object, u)).shapeUnder(sphere.toWorld);
        const Vec3 offset = shape.spawnPoint(from - shape.position) - from;
        const float distance = length(offset);
        const Vec3 areaVector = shape.normal * (shape.area * static_cast<float>(triangleCount(sphere.object)));
        return {sphere.radiance, triangleDensity(areaVector, offset / distance, distance), offset / distance, distance};
    }

    RAYLOOM_HD LightShape analytic(uint32_t emitter) const { return {emitters_.analytic[emitter], scene_.textures}; }
    RAYLOOM_HD bool isDistant(uint32_t emitter) const {
        return emitters_.isAnalytic(emitter) && emitters_.analytic[emitter].kind == LightKind::Distant;
    }
    RAYLOOM_HD uint32_t groupCount() const {
        return static_cast<uint32_t>(scene_.lights.environments.size() + emitters_.distant.size()) +
               (emitters_.tree.nodes != nullptr ? 1 : 0);
    }
    RAYLOOM_HD float groupPmf() const { return 1.0F / static_cast<float>(groupCount()); }

    const FlatScene& scene_;
    const EmittersView& emitters_;
    LightPicking picking_;
};

}  // namespace rayloom
