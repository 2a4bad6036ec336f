// Asking whether each triangle lets light through slows traversal down, so all shadow rays first go without asking, and
// only those that end on something doubtful are traced again.
#pragma once

#include "rayloom/render/queues.h"
#include "rayloom/shading/shadowing.h"

namespace rayloom {

template <bool SecondPass> struct ShadowJob {
    static constexpr HitMode kMode = HitMode::Any;
    static constexpr bool kFilters = SecondPass;

    FlatScene scene;
    AlbedoTable albedo;
    ShadowQueue queue;
    Vec4* sums;
    /// Places in the queue, for the second pass.
    uint32_t* doubtful;
    uint32_t* doubtfulCount;

    RAYLOOM_HD uint32_t count() const { return SecondPass ? *doubtfulCount : queue.size(); }
    RAYLOOM_HD uint32_t place(uint32_t i) const { return SecondPass ? doubtful[i] : i; }
    RAYLOOM_HD Ray ray(uint32_t i) const { return bvh::loadRecord(queue.rays + place(i)); }

    RAYLOOM_HD bool accepts(uint32_t i, const Hit& hit) const {
        return castsShadow(scene, albedo, ray(i), hit, queue.payloads[place(i)].shadowing);
    }

    RAYLOOM_HD void finish(uint32_t i, const Hit& hit) const {
        const ShadowPayload& payload = queue.payloads[place(i)];
        if (!hit.found()) return addLight(sums[payload.path], payload.radiance);
        if (!SecondPass && scene.filtersShadows &&
            (payload.shadowing != LinkGroup::Everything || mayPassShadowRays(scene, hit.object)))
            doubtful[atomic::add(*doubtfulCount, 1)] = i;
    }
};

}  // namespace rayloom
