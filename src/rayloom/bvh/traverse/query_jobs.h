// The kernels of batched ray queries.
#pragma once

#include "rayloom/bvh/traverse/crossings.h"
#include "rayloom/math/strided.h"

namespace rayloom::bvh {

/// Whole records, or else a column for each field.
struct RayBatch {
    RayBatch() = default;
    /// Throws if there are too many.
    explicit RayBatch(size_t size, const Ray* whole = nullptr);

    uint32_t count = 0;
    const Ray* records = nullptr;
    Column<Vec3> origins, directions;
    Column<float> tMin, tMax;
    /// See `Instance::mask`.
    bool masked = false;
    Column<uint32_t> masks;
    WorldTlases worlds;
    Column<uint32_t> worldOf;

    RAYLOOM_HD Ray operator[](uint32_t i) const {
        return records != nullptr ? Ray(loadRecord(records + i)) : Ray{origins[i], tMin[i], directions[i], tMax[i]};
    }
    RAYLOOM_HD SceneBvhView bvhOf(uint32_t i, const SceneBvhView& bvh) const { return worlds.in(bvh, worldOf[i]); }
    /// An object has the same mask in every world.
    RAYLOOM_HD bool sees(uint32_t i, const Instance& instance) const {
        return !masked || (masks[i] & instance.mask) != 0;
    }
};

struct HitBatch {
    Strided<float> t;
    Strided<Vec2> uv;
    Strided<ObjectId> object;
    Strided<uint32_t> triangle;

    RAYLOOM_HD Hit operator[](uint32_t i) const { return {t[i], uv[i], object[i], triangle[i]}; }
};

/// Only if it is `General` does it heed masks and worlds.
template <HitMode Mode, bool General> struct QueryJob {
    static constexpr HitMode kMode = Mode;
    static constexpr bool kFilters = General;

    RayBatch rays;
    const Instance* instances;
    Vec3 origin;
    std::conditional_t<Mode == HitMode::Closest, HitBatch, uint8_t*> results;

    RAYLOOM_HD uint32_t count() const { return rays.count; }
    RAYLOOM_HD Ray ray(uint32_t i) const { return rays[i].relativeTo(origin); }
    RAYLOOM_HD bool accepts(uint32_t i, const Hit& hit) const { return rays.sees(i, instances[indexOf(hit.object)]); }
    RAYLOOM_HD SceneBvhView bvhOf(uint32_t i, const SceneBvhView& bvh) const
        requires General
    {
        return rays.bvhOf(i, bvh);
    }

    RAYLOOM_HD void finish(uint32_t i, const Hit& hit) const {
        if constexpr (Mode == HitMode::Closest) {
            results.t[i] = hit.t;
            results.uv[i] = hit.uv;
            results.object[i] = hit.object;
            results.triangle[i] = hit.triangle;
        } else {
            results[i] = hit.found() ? 1 : 0;
        }
    }
};

struct CountHits {
    SceneBvhView bvh;
    RayBatch rays;
    uint32_t* counts;

    RAYLOOM_HD void operator()(uint32_t i) const {
        counts[i] = countCrossings(rays.bvhOf(i, bvh), rays[i].relativeTo(bvh.origin),
                                   [&](const Hit& hit) { return rays.sees(i, bvh.instances[indexOf(hit.object)]); });
    }
};

}  // namespace rayloom::bvh
