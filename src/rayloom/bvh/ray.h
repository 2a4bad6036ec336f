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

    HOST_DEVICE bool found() const { return triangle != kNone; }
    bool operator==(const Hit&) const = default;
};
static_assert(sizeof(Hit) == 20);

enum class HitMode : uint8_t { Closest, Any };

}  // namespace rayloom
