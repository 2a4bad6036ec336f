// What ReSTIR keeps for a pixel (Bitterli et al. 2020, with the weights of Lin et al. 2022).
//
// Samples are weighed by their light without shadows. So a sample is as good after an occluder has moved, the weights
// need no rays, and nothing lags or darkens at the edge of a shadow.
#pragma once

#include "rayloom/render/bsdf.h"
#include "rayloom/render/light_sampler.h"

namespace rayloom {

/// A first hit, with enough of its material to guess what a light does there.
struct Site {
    Receiver receiver{};
    ObjectId object = ObjectId::None;
    CoarseVec3 diffuse{};
    Coarse specular{};
    ByteDirection shadingNormal{}, out{};
    /// In steps of 1/255.
    uint8_t alpha = 0;
    /// How many samples the reservoir counts as. 0 where nothing is hit.
    uint8_t confidence = 0;

    static RAYLOOM_HD Site of(const Receiver& receiver, ObjectId object, const BsdfSummary& bsdf, Vec3 out) {
        // A sharper lobe would be lost in the rounding of the directions.
        constexpr float kLeastAlpha = 0.03F;
        return {receiver,
                object,
                CoarseVec3::nearest(bsdf.diffuse),
                Coarse::nearest(bsdf.specular),
                ByteDirection::nearest(bsdf.normal),
                ByteDirection::nearest(out),
                static_cast<uint8_t>(quantize(max(kLeastAlpha, bsdf.alpha), 8)),
                1};
    }

    /// What samples are drawn in proportion to. It is above 0 wherever any light could be scattered.
    RAYLOOM_HD float target(const LightSampler::Arrival& arrival) const {
        constexpr float kLeastResponse = 0.002F;
        const Vec3 in = arrival.light.direction;
        if (!arrival.isLit() || dot(in, receiver.normal()) < -ByteDirection::kError) return 0;
        const Vec3 normal = normalize(shadingNormal.get());
        const auto toLobe = [&](Vec3 unit) {
            return Vec3{length(cross(unit, normal)), 0, std::fabs(dot(unit, normal))};
        };
        const Ggx lobe{static_cast<float>(alpha) / 255};
        const float highlight =
            0.25F * lobe.visibleDensity(toLobe(out.get()), toLobe(normalizeOr(out.get() + in, normal)));
        const Vec3 response =
            diffuse.get() * (std::fabs(dot(in, normal)) / kPi) + Vec3::all(specular.get() * highlight + kLeastResponse);
        return average(arrival.worth() * response);
    }

    /// Whether a point lies at this one's depth, as measured along the normal, and faces the same way.
    RAYLOOM_HD bool matches(Vec3 position, Vec3 normal, float depthTolerance, float leastCosine) const {
        return confidence > 0 && std::fabs(dot(position - receiver.position, normal)) <= depthTolerance &&
               dot(normal, receiver.reception.normal.get()) >= leastCosine;
    }
};

struct alignas(64) Reservoir {
    LightPoint point;
    Site site;
    /// Stands for 1 over the chance of the point's light.
    float weight = 0;
    /// The site's, for the point.
    float target = 0;
};
static_assert(sizeof(Reservoir) == 64);

/// Keeps one of the points that it is offered, by their targets times their weights.
class Selection {
public:
    RAYLOOM_HD explicit Selection(const Site& site) : chosen_{.site = site} {}

    /// `weight` includes the point's share among the ways in which it could have been offered.
    RAYLOOM_HD void offer(const LightPoint& point, float target, float weight, float u) {
        const float worth = target * weight;
        if (!(worth > 0 && worth < kInfinity)) return;
        total_ += worth;
        if (chosen_.point.exists() && u * total_ >= worth) return;
        chosen_.point = point;
        chosen_.target = target;
    }

    RAYLOOM_HD Reservoir result() const {
        Reservoir reservoir = chosen_;
        reservoir.weight = reservoir.point.exists() ? total_ / reservoir.target : 0;
        return reservoir;
    }

private:
    Reservoir chosen_;
    float total_ = 0;
};

/// The balance heuristic.
RAYLOOM_HD float shareOf(float own, float other) { return own > 0 ? own / (own + other) : 0; }

}  // namespace rayloom
