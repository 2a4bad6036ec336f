// OpenCV's two lens models. Points are on the plane z = -1, with y up.
#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

enum class LensModel : uint8_t { Pinhole, Distorted, Fisheye };

struct Distortion {
    LensModel model = LensModel::Pinhole;
    /// k1, k2, p1, p2, k3, k4, k5 and k6 or, for a fisheye, k1 to k4.
    std::array<float, 8> k{};

    bool operator==(const Distortion&) const = default;

    /// Where a direction shows.
    RAYLOOM_HD Vec2 apply(Vec3 direction) const {
        const Vec2 across{direction.x, direction.y};
        if (model != LensModel::Fisheye) return bend(across * (-1.0F / direction.z));
        const float radius = std::hypot(across.x, across.y);
        return radius > 0 ? across * (widen(std::atan2(radius, -direction.z)) / radius) : Vec2{};
    }

    /// The direction that shows at a point: a unit vector for a fisheye, and else one that ends on the plane. It is
    /// zero where the lens shows nothing.
    RAYLOOM_HD Vec3 undo(Vec2 shown) const {
        return model == LensModel::Fisheye ? undoFisheye(shown) : undoBend(shown);
    }

private:
    static constexpr int kMostSteps = 24;
    static constexpr float kNudge = 1.0F / 1024;
    static constexpr float kCloseEnough = 1e-6F;

    RAYLOOM_HD Vec2 bend(Vec2 p) const {
        if (model == LensModel::Pinhole) return p;
        const float r2 = square(p.x) + square(p.y);
        const float radial = (1 + r2 * (k[0] + r2 * (k[1] + r2 * k[4]))) / (1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])));
        // OpenCV's y goes down, which turns the sign of p1.
        const Vec2 tilt{k[3], -k[2]};
        return p * (radial + 2 * (tilt.x * p.x + tilt.y * p.y)) + tilt * r2;
    }

    RAYLOOM_HD float widen(float angle) const {
        const float a2 = square(angle);
        return angle * (1 + a2 * (k[0] + a2 * (k[1] + a2 * (k[2] + a2 * k[3]))));
    }

    // Newton's method. Where the model folds back on itself, no real lens follows it.
    RAYLOOM_HD Vec3 undoBend(Vec2 shown) const {
        Vec2 p = shown;
        for (int step = 0; step < kMostSteps; ++step) {
            const Vec2 here = bend(p);
            const Vec2 error = here - shown;
            const Vec2 byX = (bend({p.x + kNudge, p.y}) - here) * (1 / kNudge);
            const Vec2 byY = (bend({p.x, p.y + kNudge}) - here) * (1 / kNudge);
            const float determinant = byX.x * byY.y - byX.y * byY.x;
            if (!(determinant > 0 && byX.x > 0)) break;
            if (std::fabs(error.x) + std::fabs(error.y) <= kCloseEnough * (1 + std::fabs(p.x) + std::fabs(p.y)))
                return {p.x, p.y, -1};
            p = p - Vec2{byY.y * error.x - byY.x * error.y, byX.x * error.y - byX.y * error.x} * (1 / determinant);
        }
        return {};
    }

    RAYLOOM_HD Vec3 undoFisheye(Vec2 shown) const {
        const float radius = std::hypot(shown.x, shown.y);
        if (radius == 0) return {0, 0, -1};
        float angle = min(radius, 1.0F);
        for (int step = 0; step < kMostSteps; ++step) {
            const float error = widen(angle) - radius;
            const float slope = (widen(angle + kNudge) - widen(angle)) / kNudge;
            if (!(slope > 0)) break;
            if (std::fabs(error) <= kCloseEnough * (1 + radius)) {
                const Vec2 across = shown * (std::sin(angle) / radius);
                return {across.x, across.y, -std::cos(angle)};
            }
            angle = clamp(angle - clamp(error / slope, -0.5F, 0.5F), 0.0F, kPi);
        }
        return {};
    }
};

}  // namespace rayloom
