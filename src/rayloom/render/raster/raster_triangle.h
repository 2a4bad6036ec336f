// One triangle on the screen, in homogeneous coordinates: it needs no clipping, and its weights come out
// perspective-correct. Every product and sum is spelt out, so that all kernels round a shared corner alike.
#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// From an object's space to x w, y w, w and depth, where (x, y) is a pixel's index at its sample point.
struct Projection {
    std::array<Vec4, 4> rows;

    RAYLOOM_HD Vec4 apply(Vec3 p) const {
        const auto row = [&](Vec4 r) { return std::fma(r.x, p.x, std::fma(r.y, p.y, std::fma(r.z, p.z, r.w))); };
        return {row(rows[0]), row(rows[1]), row(rows[2]), row(rows[3])};
    }
};

/// With its last column and row.
struct PixelRect {
    int32_t left, top, right, bottom;

    RAYLOOM_HD int32_t width() const { return max(0, right - left + 1); }
    RAYLOOM_HD int32_t height() const { return max(0, bottom - top + 1); }
};

struct RasterTriangle {
    /// Each has a component for each corner.
    Vec3 x, y, w, depth;

    static RAYLOOM_HD RasterTriangle from(Vec4 a, Vec4 b, Vec4 c) {
        return {{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {a.w, b.w, c.w}};
    }

    /// The corners' weights, up to a factor. Their signs are exact, so two triangles agree on the edge that they share.
    RAYLOOM_HD Vec3 edges(float px, float py) const {
        const auto shear = [&](Vec3 v, float by) {
            return Vec3{std::fma(-by, w.x, v.x), std::fma(-by, w.y, v.y), std::fma(-by, w.z, v.z)};
        };
        const Vec3 u = shear(x, px);
        const Vec3 v = shear(y, py);
        return {differenceOfProducts(u.y, v.z, v.y, u.z), differenceOfProducts(u.z, v.x, v.z, u.x),
                differenceOfProducts(u.x, v.y, v.x, u.y)};
    }

    /// The fill rule: a point on an edge is in both triangles, and the depth test picks one.
    static RAYLOOM_HD bool isInside(Vec3 edges) { return (maxComponent(-edges) <= 0) != (maxComponent(edges) <= 0); }

    /// False only if it has no pixel there.
    RAYLOOM_HD bool mayTouch(const PixelRect& rect) const {
        Vec3 least = Vec3::all(kInfinity);
        Vec3 most = Vec3::all(-kInfinity);
        RAYLOOM_UNROLL
        for (int corner = 0; corner < 4; ++corner) {
            const Vec3 here =
                edges(corner % 2 == 0 ? static_cast<float>(rect.left) - 0.5F : static_cast<float>(rect.right) + 0.5F,
                      corner < 2 ? static_cast<float>(rect.top) - 0.5F : static_cast<float>(rect.bottom) + 0.5F);
            least = min(least, here);
            most = max(most, here);
        }
        return maxComponent(-most) <= 0 || maxComponent(least) <= 0;
    }

    /// Of the part that lies beyond `nearClip`, within a picture of this size.
    RAYLOOM_HD PixelRect bounds(float nearClip, bool orthographic, uint32_t width, uint32_t height) const {
        constexpr float kSlack = 1.0F / 128;
        const float nearest = orthographic ? nearClip : max(nearClip, maxComponent(depth) * 0x1p-22F);
        Vec2 lo{kInfinity, kInfinity};
        Vec2 hi{-kInfinity, -kInfinity};
        const auto grow = [&](Vec2 point, Vec2 margin, float scale) {
            lo = {min(lo.x, (point.x - margin.x) * scale), min(lo.y, (point.y - margin.y) * scale)};
            hi = {max(hi.x, (point.x + margin.x) * scale), max(hi.y, (point.y + margin.y) * scale)};
        };
        const bool isWhole = maxComponent(-depth) <= -nearest;
        if (isWhole) {
            const Vec3 scale{reciprocal(w.x), reciprocal(w.y), reciprocal(w.z)};
            lo = {-maxComponent(-(x * scale)), -maxComponent(-(y * scale))};
            hi = {maxComponent(x * scale), maxComponent(y * scale)};
        }
        RAYLOOM_UNROLL
        for (int from = 0; from < 3; ++from) {
            if (isWhole) break;
            const int to = (from + 1) % 3;
            if (depth[from] >= nearest) grow({x[from], y[from]}, {}, reciprocal(w[from]));
            if ((depth[from] >= nearest) == (depth[to] >= nearest)) continue;
            // Close to the eye, the rounding of where an edge crosses the near plane is worth many pixels.
            const Vec2 margin =
                Vec2{std::fabs(x[from]) + std::fabs(x[to]), std::fabs(y[from]) + std::fabs(y[to])} * 0x1p-20F;
            grow(mix(Vec2{x[from], y[from]}, Vec2{x[to], y[to]}, (nearest - depth[from]) / (depth[to] - depth[from])),
                 margin, orthographic ? 1 : reciprocal(nearest));
        }
        const auto first = [](float edge, uint32_t size) {
            return static_cast<int32_t>(std::ceil(clamp(edge - kSlack, 0.0F, static_cast<float>(size))));
        };
        const auto last = [](float edge, uint32_t size) {
            return static_cast<int32_t>(std::floor(clamp(edge + kSlack, -1.0F, static_cast<float>(size - 1))));
        };
        return {first(lo.x, width), first(lo.y, height), last(hi.x, width), last(hi.y, height)};
    }
};

}  // namespace rayloom
