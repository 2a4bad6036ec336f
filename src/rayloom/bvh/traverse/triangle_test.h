// The watertight test of a ray against a pair of triangles.
#pragma once

#include "rayloom/bvh/traverse/box_test.h"
#include "rayloom/bvh/triangle_pair.h"

namespace rayloom::bvh {

/// A ray in the form of Woop, Benthin and Wald (2013): corners are sheared so that it runs along +Z,
/// and the signs of three exact edge functions decide. Neighbours agree on their shared edge.
class ShearedRay {
public:
    ShearedRay() = default;

    RAYLOOM_HD ShearedRay(Vec3 origin, Vec3 direction) : zAxis_(largestAxis(abs(direction))) {
        origin_ = {origin[xAxis()], origin[yAxis()], origin[zAxis_]};
        const float perZ = reciprocal(direction[zAxis_]);
        shear_ = {direction[xAxis()] * perZ, direction[yAxis()] * perZ, perZ};
    }

    /// Calls `visit(second, t, uv)` for each triangle of the pair that the ray's line passes through. A line through an
    /// edge or a corner passes through all that share it or, with `Once`, those that a line right beside it would.
    template <bool Once = false, class Visit>
    RAYLOOM_HD void intersect(const TrianglePair* pairs, uint32_t index, const Visit& visit) const {
        // In 32 bits, an address takes two instructions.
        const auto row = [&](int axis) {
            return loadRecord(reinterpret_cast<const TrianglePair::Row*>(pairs) + (4 * index + axis)).at;
        };
        std::array<float, 4> z = row(zAxis_);
        std::array<float, 4> x = row(xAxis());
        std::array<float, 4> y = row(yAxis());
        const std::array<float, 5> edges = shearAndFindEdges(x, y, z);

        const Vec3 first{edges[1], edges[4], edges[0]};
        const Vec3 second{edges[3], -edges[4], edges[2]};
        bool secondLeft = isInside(second);
        bool firstLeft = isInside(first);
        if constexpr (Once) {
            // The sign that an edge's function takes if the line moves by (e, e^2), for a small enough e.
            const auto side = [&](int edge, int from, int to) {
                const float tie = y[from] != y[to] ? y[from] - y[to] : x[to] - x[from];
                const float value = edges[edge] != 0 ? edges[edge] : tie;
                return static_cast<int>(value > 0) - static_cast<int>(value < 0);
            };
            firstLeft = square(side(0, 0, 1) + side(1, 1, 2) + side(4, 2, 0)) == 9;
            secondLeft = square(side(2, 2, 3) + side(3, 3, 0) - side(4, 2, 0)) == 9;
        }
        // Both are inside only on the shared edge or in a fold, so lanes seldom go round twice.
        while (firstLeft || secondLeft) {
            const Vec3 weights = firstLeft ? first : second;
            const Vec3 depths = firstLeft ? Vec3{z[0], z[1], z[2]} : Vec3{z[2], z[3], z[0]};
            // Edge on, or with a NaN corner, this is NaN, which fails any test of `t`.
            const float scale = reciprocal(weights.x + weights.y + weights.z);
            const Vec2 uv{weights.y * scale, weights.z * scale};
            visit(!firstLeft, (weights.x * scale * depths.x + uv.x * depths.y + uv.y * depths.z) * shear_.z, uv);
            secondLeft = secondLeft && firstLeft;
            firstLeft = false;
        }
    }

private:
    // Both faces count, so the handedness of these does not matter.
    RAYLOOM_HD int xAxis() const { return static_cast<int>(zAxis_ == 0); }
    RAYLOOM_HD int yAxis() const { return 2 - zAxis_ / 2; }

    static RAYLOOM_HD bool isInside(Vec3 edges) {
        const float least = min(min(edges.x, edges.y), edges.z);
        const float most = maxComponent(edges);
        return (least >= 0) != (most <= 0);
    }

    /// Takes the corners into the ray's space. Returns the functions of the edges 01, 12, 23, 30 and 20.
    RAYLOOM_HD std::array<float, 5> shearAndFindEdges(std::array<float, 4>& x, std::array<float, 4>& y,
                                                      std::array<float, 4>& z) const {
#ifdef __CUDACC__
        RAYLOOM_UNROLL
        for (int i = 0; i < 4; ++i) {
            z[i] -= origin_.z;
            x[i] = fmaf(-shear_.x, z[i], x[i] - origin_.x);
            y[i] = fmaf(-shear_.y, z[i], y[i] - origin_.y);
        }
        const auto edge = [&](int from, int to) { return differenceOfProducts(x[from], y[to], y[from], x[to]); };
        return {edge(0, 1), edge(1, 2), edge(2, 3), edge(3, 0), edge(2, 0)};
#else
        // All four corners go through the same instructions, so a point is sheared alike in every leaf.
        using Doubles = double __attribute__((vector_size(32)));
        const __m128 depths = std::bit_cast<__m128>(z) - origin_.z;
        const __m128 xs = std::bit_cast<__m128>(x) - origin_.x - depths * shear_.x;
        const __m128 ys = std::bit_cast<__m128>(y) - origin_.y - depths * shear_.y;
        const __m128 nextXs = _mm_shuffle_ps(xs, xs, 0b00'11'10'01);
        const __m128 nextYs = _mm_shuffle_ps(ys, ys, 0b00'11'10'01);
        const __m128 rim =
            __builtin_convertvector(__builtin_convertvector(xs, Doubles) * __builtin_convertvector(nextYs, Doubles) -
                                        __builtin_convertvector(ys, Doubles) * __builtin_convertvector(nextXs, Doubles),
                                    __m128);
        using Corners = std::array<float, 4>;
        x = std::bit_cast<Corners>(xs);
        y = std::bit_cast<Corners>(ys);
        z = std::bit_cast<Corners>(depths);
        return {rim[0], rim[1], rim[2], rim[3], differenceOfProducts(xs[2], ys[0], ys[2], xs[0])};
#endif
    }

    Vec3 origin_;
    Vec3 shear_;
    int zAxis_;
};

}  // namespace rayloom::bvh
