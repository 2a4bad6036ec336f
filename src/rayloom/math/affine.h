#pragma once

#include <array>

#include "rayloom/math/box.h"

namespace rayloom {

/// An affine transform for column vectors: three rows, each ending in its translation.
template <class T> struct alignas(16) AffineOf {
    using Vector = Vector3<T>;

    struct Row {
        Vector linear;
        T translation;
        bool operator==(const Row&) const = default;
    };
    std::array<Row, 3> rows;

    /// From the images of the three axes and of the origin.
    static RAYLOOM_HD AffineOf fromColumns(Vector x, Vector y, Vector z, Vector origin) {
        return {{{{{x.x, y.x, z.x}, origin.x}, {{x.y, y.y, z.y}, origin.y}, {{x.z, y.z, z.z}, origin.z}}}};
    }
    static RAYLOOM_HD AffineOf scaling(Vector s) { return fromColumns({s.x, 0, 0}, {0, s.y, 0}, {0, 0, s.z}, {}); }
    static RAYLOOM_HD AffineOf translating(Vector by) { return fromColumns({1, 0, 0}, {0, 1, 0}, {0, 0, 1}, by); }
    static RAYLOOM_HD AffineOf identity() { return translating({}); }

    /// Anticlockwise about a unit axis.
    static RAYLOOM_HD AffineOf rotating(Vector axis, T radians) {
        const auto turn = [&](Vector v) {
            const Vector along = axis * dot(axis, v);
            return along + (v - along) * std::cos(radians) + cross(axis, v) * std::sin(radians);
        };
        return fromColumns(turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1}), {});
    }

    RAYLOOM_HD Vector column(int axis) const {
        return {rows[0].linear[axis], rows[1].linear[axis], rows[2].linear[axis]};
    }
    RAYLOOM_HD Vector origin() const { return {rows[0].translation, rows[1].translation, rows[2].translation}; }
    RAYLOOM_HD Vector vector(Vector v) const {
        return {dot(rows[0].linear, v), dot(rows[1].linear, v), dot(rows[2].linear, v)};
    }
    RAYLOOM_HD Vector point(Vector p) const { return vector(p) + origin(); }
    RAYLOOM_HD T determinant() const { return dot(rows[0].linear, cross(rows[1].linear, rows[2].linear)); }

    /// The same, into a space whose zero lies at `zero`.
    RAYLOOM_HD AffineOf relativeTo(Vec3 zero) const {
        return fromColumns(column(0), column(1), column(2), origin() - zero.as<T>());
    }

    /// How far each world axis reaches for a local half extent.
    RAYLOOM_HD Vector reach(Vector v) const {
        return {dot(abs(rows[0].linear), v), dot(abs(rows[1].linear), v), dot(abs(rows[2].linear), v)};
    }

    /// The inverse transpose applied to a normal, up to a positive factor.
    RAYLOOM_HD Vector normal(Vector n) const {
        const Vector scaled{dot(cross(rows[1].linear, rows[2].linear), n),
                            dot(cross(rows[2].linear, rows[0].linear), n),
                            dot(cross(rows[0].linear, rows[1].linear), n)};
        return determinant() < 0 ? -scaled : scaled;
    }

    /// Not finite when the transform is singular.
    RAYLOOM_HD AffineOf inverse() const {
        const T scale = T{1} / determinant();
        AffineOf result =
            fromColumns(cross(rows[1].linear, rows[2].linear) * scale, cross(rows[2].linear, rows[0].linear) * scale,
                        cross(rows[0].linear, rows[1].linear) * scale, {});
        for (Row& row : result.rows) row.translation = -dot(row.linear, origin());
        return result;
    }

    RAYLOOM_HD bool isFinite() const {
        return rayloom::isFinite(column(0)) && rayloom::isFinite(column(1)) && rayloom::isFinite(column(2)) &&
               rayloom::isFinite(origin());
    }

    template <class U> RAYLOOM_HD AffineOf<U> as() const {
        return AffineOf<U>::fromColumns(column(0).template as<U>(), column(1).template as<U>(),
                                        column(2).template as<U>(), origin().template as<U>());
    }

    /// `b` applies first.
    friend RAYLOOM_HD AffineOf operator*(const AffineOf& a, const AffineOf& b) {
        return fromColumns(a.vector(b.column(0)), a.vector(b.column(1)), a.vector(b.column(2)), a.point(b.origin()));
    }
    bool operator==(const AffineOf&) const = default;
};

using Affine = AffineOf<float>;
/// Transforms are composed and inverted in double, then rounded once.
using AffineD = AffineOf<double>;
static_assert(sizeof(Affine) == 48);

RAYLOOM_HD Box transformBox(const Affine& transform, const Box& box) {
    if (box.isEmpty()) return Box::empty();
    const Vec3 center = transform.point(box.center());
    return Box{center, center}.padded(transform.reach(box.extent() * 0.5F));
}

}  // namespace rayloom
