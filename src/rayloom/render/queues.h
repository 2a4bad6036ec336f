#pragma once

#include "rayloom/bvh/ray.h"
#include "rayloom/film/sums.h"
#include "rayloom/scene/light/links.h"

namespace rayloom {

/// Rays with what each one carries. The rays of this `Kind` on the counter are its size.
template <class Carried, uint32_t RayCounts::* Kind> struct RayQueue {
    using Payload = Carried;

    Ray* rays;
    Payload* payloads;
    RayCounter* counter;

    RAYLOOM_HD uint32_t size() const { return counter->get().*Kind; }
};

struct ShadowPayload {
    Vec3 radiance;
    uint32_t path;
    LinkGroup shadowing;
};

using ShadowQueue = RayQueue<ShadowPayload, &RayCounts::shadow>;

/// Each path sums its light in a place of its own, with its coverage in `w`, so no order of paths changes the sum.
RAYLOOM_HD void addLight(Vec4& sum, Vec3 radiance) { sum = sum + Vec4::from(radiance, 0); }

}  // namespace rayloom
