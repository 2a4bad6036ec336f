#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// Covers `origin + t * direction` for t in [tMin, tMax]. The direction need not be a unit vector,
/// and a negative `tMin` counts as 0. A ray that is not finite, or has no direction, hits nothing.
struct alignas(16) Ray {
    Vec3 origin;
    float tMin = 0;
    Vec3 direction;
    float tMax = kInfinity;

    RAYLOOM_HD bool canHit() const {
        // NaN if the origin is not finite.
        const float size = dot(abs(direction), Vec3::all(1.0F)) + 0 * dot(origin, Vec3::all(1.0F));
        return max(0.0F, tMin) <= tMax && size > 0 && size < kInfinity;
    }
    RAYLOOM_HD Ray relativeTo(Vec3 zero) const { return {origin - zero, tMin, direction, tMax}; }
};
static_assert(sizeof(Ray) == 32);

/// Names an object for as long as it exists, whatever is edited.
enum class ObjectId : uint32_t { None = kNone };

struct Hit {
    float t = kInfinity;
    /// The weights of the triangle's second and third corners.
    Vec2 uv{};
    ObjectId object = ObjectId::None;
    /// Within the object's mesh.
    uint32_t triangle = kNone;

    RAYLOOM_HD bool found() const { return triangle != kNone; }
    bool operator==(const Hit&) const = default;
};
static_assert(sizeof(Hit) == 20);

enum class HitMode : uint8_t { Closest, Any };

/// How alike neighbouring rays are. It picks the faster schedule, and changes no result.
enum class RayOrder : uint8_t { Coherent, Scattered };

}  // namespace rayloom
