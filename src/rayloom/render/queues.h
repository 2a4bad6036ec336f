#pragma once

#include "rayloom/bvh/ray.h"
#include "rayloom/device/buffer.h"
#include "rayloom/scene/light/links.h"

namespace rayloom {

/// Rays with what each one carries.
template <class Payload> struct RayQueue {
    Ray* rays;
    Payload* payloads;
    uint32_t* size;
};

template <class Payload> struct QueueStorage {
    QueueStorage(Device& device, size_t capacity) : rays(device, capacity), payloads(device, capacity) {}

    RayQueue<Payload> withSize(uint32_t* size, size_t first = 0) const {
        return {rays.data() + first, payloads.data() + first, size};
    }

    Buffer<Ray> rays;
    Buffer<Payload> payloads;
};

struct ShadowPayload {
    Vec3 radiance;
    uint32_t path;
    LinkGroup shadowing;
};

/// Each path sums its light in a place of its own, with its coverage in `w`, so no order of paths changes the sum.
RAYLOOM_HD void addLight(Vec4& sum, Vec3 radiance) { sum = sum + Vec4::from(radiance, 0); }

}  // namespace rayloom
