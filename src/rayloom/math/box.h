#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// An axis-aligned box.
struct Box {
    Vec3 lo, hi;

    static HOST_DEVICE Box empty() { return {Vec3::all(kInfinity), Vec3::all(-kInfinity)}; }

    HOST_DEVICE bool isEmpty() const { return !(lo.x <= hi.x && lo.y <= hi.y && lo.z <= hi.z); }
    HOST_DEVICE Vec3 center() const { return (lo + hi) * 0.5F; }
    HOST_DEVICE Vec3 extent() const { return hi - lo; }
    /// The largest absolute coordinate on each axis, which sets the size of rounding errors.
    HOST_DEVICE Vec3 magnitude() const { return max(abs(lo), abs(hi)); }
    HOST_DEVICE Box padded(Vec3 margin) const { return {lo - margin, hi + margin}; }
    /// Half the surface area; 0 when empty.
    HOST_DEVICE float area() const { return halfArea(max(Vec3::all(0.0F), extent())); }

    static HOST_DEVICE float halfArea(Vec3 extent) { return extent.x * (extent.y + extent.z) + extent.y * extent.z; }

    /// NaN coordinates are ignored.
    HOST_DEVICE void grow(Vec3 point) { grow(Box{point, point}); }
    HOST_DEVICE void grow(const Box& other) {
        lo = min(lo, other.lo);
        hi = max(hi, other.hi);
    }
};

HOST_DEVICE Box merge(Box a, const Box& b) {
    a.grow(b);
    return a;
}

}  // namespace rayloom
