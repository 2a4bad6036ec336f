// Next-event estimation: from a surface point and a light sample to a shadow ray.
#pragma once

#include "rayloom/shading/bsdf.h"
#include "rayloom/shading/light_sampler.h"
#include "rayloom/shading/surface_point.h"

namespace rayloom {

/// Light that arrives if nothing stops its ray.
struct Connection {
    Vec3 radiance{};
    LinkGroup shadowing = LinkGroup::Everything;
    /// An empty interval is not traced.
    Ray ray{.tMax = -1};

    RAYLOOM_HD bool exists() const { return radiance != Vec3{}; }
};

/// For a ray that arrives along `direction`. See `Reception::resampled`.
RAYLOOM_HD Receiver receiverAt(const SurfacePoint& point, Vec3 direction, bool resampled) {
    const TriangleShape& shape = point.shape();
    return {shape.spawnPoint(-direction),
            {ByteDirection::nearest(shape.normalTowards(-direction)), point.mayTransmit(), resampled, point.links()}};
}

/// What a light sample adds, times `weight`. `misWeightAt(bsdfPdf)` gives its MIS weight.
template <class MisWeightAt>
RAYLOOM_HD Connection connect(const TriangleShape& shape, const Bsdf& bsdf, const LightSampler::LightSample& arrival,
                              Vec3 weight, float roulette, const MisWeightAt& misWeightAt) {
    if (!arrival.isLit()) return {};
    const Incident& light = arrival.light;
    const BsdfValue response = bsdf.evaluate(light.direction);
    // Off a mirror's peak the response is tiny but not zero. Most such rays are skipped, and the rest make up for
    // them.
    constexpr float kFaint = 1e-4F;
    const float keep = min(1.0F, maxComponent(response.value) / kFaint);
    if (!(roulette < keep)) return {};
    return {arrival.contribution() * (response.value * (misWeightAt(response.pdf) / keep)) * weight,
            arrival.links.shadowing,
            {shape.spawnPoint(light.direction), 0, light.direction,
             arrival.links.shadowing == LinkGroup::Nothing ? -1 : light.distance * kShadowReach}};
}

}  // namespace rayloom
