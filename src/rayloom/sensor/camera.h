#pragma once

#include "rayloom/bvh/ray.h"
#include "rayloom/math/affine.h"
#include "rayloom/math/sampling.h"
#include "rayloom/sensor/distortion.h"

namespace rayloom {

/// A point `within` a pixel, as `Camera::ray` takes it.
RAYLOOM_HD Vec2 positionInPicture(uint32_t x, uint32_t y, Vec2 within, uint32_t width, uint32_t height) {
    return {(static_cast<float>(x) + within.x) / static_cast<float>(width),
            (static_cast<float>(y) + within.y) / static_cast<float>(height)};
}

/// Pixels are numbered row by row from the top.
RAYLOOM_HD Vec2 positionInPicture(uint32_t pixel, Vec2 within, uint32_t width, uint32_t height) {
    return positionInPicture(pixel % width, pixel / width, within, width, height);
}

/// Looks down its -Z axis, with +Y up. Lengths are in its own space.
struct Camera {
    Affine toWorld = Affine::identity();
    /// The picture's bottom left and top right corners on the plane z = -1.
    Vec2 windowMin{-0.5F, -0.5F};
    Vec2 windowMax{0.5F, 0.5F};
    float nearClip = 0;
    float farClip = kInfinity;
    /// 0 for a pinhole.
    float lensRadius = 0;
    float focusDistance = 1;
    /// Multiplies the colour.
    float exposure = 1;
    bool orthographic = false;
    /// The camera sees only points p of its own space with `dot(plane.xyz, p) + plane.w >= 0`.
    std::array<Vec4, 8> clipPlanes{};
    uint32_t clipPlaneCount = 0;
    /// Not for an orthographic camera. A fisheye measures its clipping range and depth along each ray.
    Distortion distortion;
    /// What rounding has taken from its position.
    Vec3 remainder{};

    bool operator==(const Camera&) const = default;

    /// `toWorld`, with the precision that it takes far from the origin.
    AffineD pose() const { return toWorld.as<double>().relativeTo(-remainder); }
    void setPose(const AffineD& exact) {
        toWorld = exact.as<float>();
        // Or GCC 12's vectorizer takes the way to floats and back for no change.
        const volatile Vec3 rounded = toWorld.origin();
        remainder = exact.relativeTo({rounded.x, rounded.y, rounded.z}).origin().as<float>();
    }

    /// A pinhole camera with +Y as up. `fieldOfView` is vertical and in degrees; `aspect` is width over height.
    static Camera lookingAt(Vec3 target, Vec3 from, float fieldOfView, float aspect) {
        const Vec3 back = normalize(from - target);
        const Vec3 right = normalizeOr(cross({0, 1, 0}, back), {1, 0, 0});
        const float top = std::tan(fieldOfView * kPi / 360);
        return {Affine::fromColumns(right, cross(back, right), back, from), {-top * aspect, -top}, {top * aspect, top}};
    }

    RAYLOOM_HD Vec2 windowAt(Vec2 position) const {
        return {mix(windowMin.x, windowMax.x, position.x), mix(windowMax.y, windowMin.y, position.y)};
    }

    /// `position` goes from (0, 0) at the picture's top left to (1, 1). `lens` is a point in the unit disk.
    RAYLOOM_HD Ray ray(Vec2 position, Vec2 lens = {}) const { return ray(toWorld, position, lens); }

    /// With `pose` in place of `toWorld`. Where the lens shows nothing, it has no direction.
    RAYLOOM_HD Ray ray(const Affine& pose, Vec2 position, Vec2 lens = {}) const {
        const Vec2 window = windowAt(position);
        Vec2 start = orthographic ? window : Vec2{};
        Vec3 slope = orthographic ? Vec3{0, 0, -1} : Vec3{window.x, window.y, -1};
        if (distortion.model != LensModel::Pinhole) {
            slope = distortion.undo(window);
            if (slope == Vec3{}) return {};
        }
        if (lensRadius > 0) {
            start = start + lens * lensRadius;
            slope = slope - Vec3{lens.x, lens.y, 0} * (lensRadius / focusDistance);
        }
        const Vec3 direction = pose.vector(slope);
        const float stretch = length(direction);
        float from = nearClip;
        float to = farClip;
        for (uint32_t i = 0; i < clipPlaneCount; ++i) {
            const float height = dot(clipPlanes[i].xyz(), {start.x, start.y, 0}) + clipPlanes[i].w;
            const float rate = dot(clipPlanes[i].xyz(), slope);
            if (rate > 0) from = max(from, -height / rate);
            if (rate < 0) to = min(to, -height / rate);
            if (rate == 0 && height < 0) to = -kInfinity;
        }
        // An orthographic camera can see behind itself, but a ray cannot start before its origin.
        const float back = min(0.0F, nearClip);
        return {pose.point({start.x, start.y, 0}) + direction * back, (from - back) * stretch, direction / stretch,
                (to - back) * stretch};
    }

    /// The inverse of `ray`.
    RAYLOOM_HD Vec2 project(Vec3 point) const {
        const Vec3 local = toWorld.inverse().vector(point - toWorld.origin());
        const Vec2 window = orthographic ? Vec2{local.x, local.y} : distortion.apply(local);
        return {(window.x - windowMin.x) / (windowMax.x - windowMin.x),
                (windowMax.y - window.y) / (windowMax.y - windowMin.y)};
    }

    /// How far along the view axis a ray is at `t`, in the world's units.
    RAYLOOM_HD float depth(const Affine& pose, const Ray& ray, float t) const {
        if (distortion.model == LensModel::Fisheye) return t;
        const Vec3 axis = normalize(pose.normal({0, 0, -1}));
        return dot(ray.origin - pose.origin(), axis) + t * dot(ray.direction, axis);
    }
};

}  // namespace rayloom
