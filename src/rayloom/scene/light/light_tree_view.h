// Picks one of many lights for a point, by a guess at what each group of them sends there (Conty and Kulla 2018).
#pragma once

#include "rayloom/bvh/load_record.h"
#include "rayloom/bvh/node.h"
#include "rayloom/math/packed.h"

namespace rayloom {

/// Where light can go: up to `falloff` away from some direction that is within `spread` of the axis.
struct EmissionCone {
    Vec3 axis{0, 0, 1};
    /// In radians.
    float spread = kPi;
    float cosFalloff = 1;
    /// Whether the opposite directions count too.
    bool twoSided = false;
};

RAYLOOM_HD EmissionCone merge(EmissionCone a, EmissionCone b) {
    swapIf(b.spread > a.spread, a, b);
    a.twoSided |= b.twoSided;
    a.cosFalloff = min(a.cosFalloff, b.cosFalloff);
    if (a.twoSided && dot(a.axis, b.axis) < 0) b.axis = -b.axis;
    const Vec3 pivot = cross(a.axis, b.axis);
    const float apart = std::atan2(length(pivot), dot(a.axis, b.axis));
    const float turn = max(0.0F, 0.5F * (apart + b.spread - a.spread));
    const Vec3 sideways = normalizeOr(cross(pivot, a.axis), Frame::around(a.axis).x);
    a.axis = normalize(a.axis * std::cos(turn) + sideways * std::sin(turn));
    a.spread = min(kPi, a.spread + turn);
    return a;
}

/// A light, or a group of them.
class alignas(16) LightBounds {
public:
    /// Of nothing.
    LightBounds() = default;

    /// `intensity` is towards the brightest direction.
    RAYLOOM_HD LightBounds(const Box& box, float intensity, const EmissionCone& cone)
        : center_(box.center()),
          signedRadius_(BFloat16::awayFromZero((cone.twoSided ? -0.5F : 0.5F) * length(box.extent()))),
          intensity_(BFloat16::awayFromZero(min(kMostIntensity, intensity))),
          axis_(BFloat16x3::nearest(cone.axis)),
          cosSpread_(BFloat16::nearest(std::cos(cone.spread))),
          sinSpread_(BFloat16::nearest(std::fabs(std::sin(cone.spread)))),
          cosFalloff_(BFloat16::nearest(cone.cosFalloff)) {}

    RAYLOOM_HD float intensity() const { return intensity_.get(); }

    /// Widened by what the rounding may have cost.
    RAYLOOM_HD EmissionCone cone() const {
        return {normalize(axis_.get()), min(kPi, std::atan2(sinSpread_.get(), cosSpread_.get()) + 0.008F),
                cosFalloff_.get(), isTwoSided()};
    }

    /// About the irradiance at a point, and 0 only if there is none. A `normal` of zero faces every way.
    RAYLOOM_HD float importance(Vec3 point, Vec3 normal) const {
        // More than all the rounding of the directions.
        constexpr float kSlack = 0.02F;
        if (intensity_.bits == 0) return 0;
        const Vec3 offset = center_ - point;
        const float distance2 = max(1e-30F, dot(offset, offset));
        const float nearness = inverseSqrt(distance2);
        const float radius = std::fabs(signedRadius_.get());
        // Moving within the sphere raises a cosine by no more than this.
        const float leeway = radius * nearness + kSlack;
        const float received = normal == Vec3{} ? 1 : saturate(dot(normal, offset) * nearness + leeway);

        const float along = -dot(axis_.get(), offset) * nearness;
        const float cosine = isTwoSided() ? std::fabs(along) : along;
        const float pastSpread = cosine >= cosSpread_.get()
                                     ? 1
                                     : cosine * cosSpread_.get() + safeSqrt(1.01F - square(cosine)) * sinSpread_.get();
        const float sent = max(0.0F, pastSpread) + leeway < cosFalloff_.get() ? 0 : saturate(pastSpread + leeway);
        // From within a group, its lights are about this far away wherever its centre is.
        return min(kMostIntensity, intensity() * received * sent / max(distance2, 0.5F * square(radius)));
    }

    /// As in `bvh::Node`.
    uint32_t ref = bvh::kEmptyRef;

private:
    /// Leaves room for sums.
    static constexpr float kMostIntensity = 1e37F;

    RAYLOOM_HD bool isTwoSided() const { return (signedRadius_.bits >> 15) != 0; }

    Vec3 center_{};
    BFloat16 signedRadius_{}, intensity_{};
    BFloat16x3 axis_{};
    BFloat16 cosSpread_{}, sinSpread_{}, cosFalloff_{};
};
static_assert(sizeof(LightBounds) == 32);

struct alignas(128) LightNode {
    std::array<LightBounds, bvh::kWidth> children;
};

/// The root is node 0. A place is `kWidth * node + slot`.
struct LightTreeView {
    const LightNode* nodes = nullptr;
    const uint32_t* nodePlaces = nullptr;
    /// `kNone` for a light that is not in the tree.
    const uint32_t* lightPlaces = nullptr;

    struct Pick {
        uint32_t light = kNone;
        /// 0 if the way down ended among lights that cannot reach the point.
        float pmf = 0;
    };

    RAYLOOM_HD Pick pick(Vec3 point, Vec3 normal, uint32_t randomBits) const {
        float u = unitFloat(randomBits);
        float pmf = 1;
        float staleBelow = kUsedUp;
        for (uint32_t ref = 0;;) {
            if (bvh::isLeaf(ref)) return {bvh::leafIndex(ref), pmf};
            const Children children = weigh(ref, point, normal);
            if (!(children.total > 0)) return {};
            const float target = u * children.total;
            float before = 0;
            float start = 0;
            float weight = 0;
            RAYLOOM_UNROLL
            for (int slot = 0; slot < bvh::kWidth; ++slot) {
                if (children.weights[slot] > 0 && before <= target) {
                    start = before;
                    weight = children.weights[slot];
                    ref = children.refs[slot];
                }
                before += children.weights[slot];
            }
            u = (target - start) / weight;
            pmf *= weight / children.total;
            if (pmf < staleBelow) {
                u = unitFloat(hash(randomBits, ref));
                staleBelow = pmf * kUsedUp;
            }
        }
    }

    /// With which `pick` gives this light.
    RAYLOOM_HD float pmf(Vec3 point, Vec3 normal, uint32_t light) const {
        uint32_t place = lightPlaces[light];
        float product = place == kNone ? 0 : 1;
        for (; place != kNone; place = nodePlaces[place / bvh::kWidth]) {
            const Children children = weigh(place / bvh::kWidth, point, normal);
            float weight = 0;
            RAYLOOM_UNROLL
            for (uint32_t slot = 0; slot < bvh::kWidth; ++slot)
                weight = slot == place % bvh::kWidth ? children.weights[slot] : weight;
            if (!(weight > 0)) return 0;
            product *= weight / children.total;
        }
        return product;
    }

private:
    /// Each choice uses up some of a random number's bits. After choices this unlikely, a new one is drawn.
    static constexpr float kUsedUp = 0x1p-10F;

    struct Children {
        std::array<float, bvh::kWidth> weights;
        std::array<uint32_t, bvh::kWidth> refs;
        float total;
    };

    RAYLOOM_HD Children weigh(uint32_t node, Vec3 point, Vec3 normal) const {
        Children children{};
        RAYLOOM_UNROLL
        for (int slot = 0; slot < bvh::kWidth; ++slot) {
            const LightBounds& child = bvh::loadRecord(&nodes[node].children[slot]);
            children.weights[slot] = child.importance(point, normal);
            children.refs[slot] = child.ref;
            children.total += children.weights[slot];
        }
        return children;
    }
};

}  // namespace rayloom
