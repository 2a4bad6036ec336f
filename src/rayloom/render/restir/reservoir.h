// What ReSTIR keeps for a pixel (Bitterli et al. 2020, with the weights of Lin et al. 2022).
//
// Samples are weighed by their light without shadows. So a sample is as good after an occluder has moved, the weights
// need no rays, and nothing lags or darkens at the edge of a shadow.
#pragma once

#include "rayloom/shading/bsdf.h"
#include "rayloom/shading/light_sampler.h"

namespace rayloom {

/// A first hit, with enough of its material to guess what a light does there.
struct PixelSurface {
    Receiver receiver{};
    ObjectId object = ObjectId::None;
    BFloat16x3 diffuse{};
    BFloat16 specular{};
    ByteDirection shadingNormal{}, out{};
    /// In steps of 1/255.
    uint8_t alpha = 0;
    /// How many samples the reservoir counts as. 0 where nothing is hit.
    uint8_t confidence = 0;

    static RAYLOOM_HD PixelSurface of(const Receiver& receiver, ObjectId object, const BsdfSummary& bsdf, Vec3 out) {
        // A sharper lobe would be lost in the rounding of the directions.
        constexpr float kLeastAlpha = 0.03F;
        return {.receiver = receiver,
                .object = object,
                .diffuse = BFloat16x3::nearest(bsdf.diffuse),
                .specular = BFloat16::nearest(bsdf.specular),
                .shadingNormal = ByteDirection::nearest(bsdf.normal),
                .out = ByteDirection::nearest(out),
                .alpha = static_cast<uint8_t>(quantize(max(kLeastAlpha, bsdf.alpha), 8)),
                .confidence = 1};
    }

    /// The target function, which samples are drawn in proportion to. It is above 0 wherever any light could be
    /// scattered.
    RAYLOOM_HD float target(const LightSampler::LightSample& arrival) const {
        constexpr float kLeastResponse = 0.002F;
        const Vec3 in = arrival.light.direction;
        if (!arrival.isLit() || dot(in, receiver.normal()) < -ByteDirection::kError) return 0;
        const Vec3 normal = normalize(shadingNormal.get());
        const float highlight = Ggx{static_cast<float>(alpha) / 255}.reflectionAbout(normal, out.get(), in).pdf;
        const Vec3 response =
            diffuse.get() * (std::fabs(dot(in, normal)) / kPi) + Vec3::all(specular.get() * highlight + kLeastResponse);
        return average(arrival.contribution() * response);
    }

    /// Whether a point lies at this one's depth, as measured along the normal, and faces the same way.
    RAYLOOM_HD bool matches(Vec3 position, Vec3 normal, float depthTolerance, float leastCosine) const {
        return confidence > 0 && std::fabs(dot(position - receiver.position, normal)) <= depthTolerance &&
               dot(normal, receiver.reception.normal.get()) >= leastCosine;
    }
};

struct alignas(64) Reservoir {
    LightPoint point;
    PixelSurface surface;
    /// The unbiased contribution weight, which stands for 1 over the pmf of the point's light.
    float weight = 0;
    /// The surface's target function at the point.
    float target = 0;
};
static_assert(sizeof(Reservoir) == 64);

/// Weighted reservoir sampling: keeps one of the points that it is offered, by their targets times their weights.
class ReservoirSampler {
public:
    RAYLOOM_HD explicit ReservoirSampler(const PixelSurface& surface) : chosen_{.surface = surface} {}

    /// `weight` includes the point's MIS weight.
    RAYLOOM_HD void offer(const LightPoint& point, float target, float weight, float u) {
        const float contribution = target * weight;
        if (!(contribution > 0 && contribution < kInfinity)) return;
        total_ += contribution;
        if (chosen_.point.exists() && u * total_ >= contribution) return;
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

RAYLOOM_HD float balanceHeuristic(float own, float other) { return own > 0 ? own / (own + other) : 0; }

}  // namespace rayloom
