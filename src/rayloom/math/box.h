#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// An axis-aligned box.
struct Box {
    Vec3 lo, hi;

    static RAYLOOM_HD Box empty() { return {Vec3::all(kInfinity), Vec3::all(-kInfinity)}; }

    RAYLOOM_HD bool isEmpty() const { return !(lo.x <= hi.x && lo.y <= hi.y && lo.z <= hi.z); }
    RAYLOOM_HD Vec3 center() const { return (lo + hi) * 0.5F; }
    RAYLOOM_HD Vec3 extent() const { return hi - lo; }
    /// The largest absolute coordinate on each axis, which sets the size of rounding errors.
    RAYLOOM_HD Vec3 magnitude() const { return max(abs(lo), abs(hi)); }
    RAYLOOM_HD Box padded(Vec3 margin) const { return {lo - margin, hi + margin}; }
    /// Half the surface area; 0 when empty.
    RAYLOOM_HD float area() const { return halfArea(max(Vec3::all(0.0F), extent())); }

    static RAYLOOM_HD float halfArea(Vec3 extent) { return extent.x * (extent.y + extent.z) + extent.y * extent.z; }

    /// NaN coordinates are ignored.
    RAYLOOM_HD void grow(Vec3 point) { grow(Box{point, point}); }
    RAYLOOM_HD void grow(const Box& other) {
        lo = min(lo, other.lo);
        hi = max(hi, other.hi);
    }
};

RAYLOOM_HD Box merge(Box a, const Box& b) {
    a.grow(b);
    return a;
}

}  // namespace rayloom
