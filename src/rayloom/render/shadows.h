// Shadow rays. Asking whether each triangle lets light through slows traversal down, so all rays first go
// without asking, and only those that end on something doubtful are traced again.
#pragma once

#include "rayloom/device/atomics.h"
#include "rayloom/render/encounter.h"
#include "rayloom/render/queues.h"

namespace rayloom {

/// Adds the light of each ray that gets through to its path's sum. A path may have one ray in the queue.
void traceShadows(Device& device, const FlatScene& scene, const AlbedoTable& albedo,
                  const RayQueue<ShadowPayload>& queue, uint32_t mostRays, Vec4* sums);

template <bool SecondPass> struct ShadowJob {
    static constexpr HitMode kMode = HitMode::Any;
    static constexpr bool kFilters = SecondPass;

    FlatScene scene;
    AlbedoTable albedo;
    RayQueue<ShadowPayload> queue;
    Vec4* sums;
    /// Places in the queue, for the second pass.
    uint32_t* doubtful;
    uint32_t* doubtfulCount;

    RAYLOOM_HD uint32_t count() const { return SecondPass ? *doubtfulCount : *queue.size; }
    RAYLOOM_HD uint32_t place(uint32_t i) const { return SecondPass ? doubtful[i] : i; }
    RAYLOOM_HD Ray ray(uint32_t i) const { return bvh::loadRecord(queue.rays + place(i)); }

    RAYLOOM_HD bool accepts(uint32_t i, const Hit& hit) const {
        return castsShadow(scene, albedo, ray(i), hit, queue.payloads[place(i)].shadowing);
    }

    RAYLOOM_HD void finish(uint32_t i, const Hit& hit) const {
        const ShadowPayload& payload = queue.payloads[place(i)];
        if (!hit.found()) return addLight(sums[payload.path], payload.radiance);
        if (!SecondPass && scene.filtersShadows &&
            (payload.shadowing != LinkGroup::Everything || mayLetLightThrough(scene, hit.object)))
            doubtful[atomic::add(*doubtfulCount, 1)] = i;
    }
};

}  // namespace rayloom
