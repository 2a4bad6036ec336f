// From Pixar's value types to ours.
#pragma once

#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/gf/vec3f.h>
#include <pxr/base/tf/stringUtils.h>
#include <pxr/base/vt/value.h>

#include "rayloom/math/affine.h"
#include "rayloom/util/error.h"

namespace rayloom::usd {

// This folder is the only one that sees Pixar's names, and nearly every line in it has one.
using namespace pxr;

inline Vec3 toVec3(const GfVec3f& v) { return {v[0], v[1], v[2]}; }

/// USD multiplies row vectors from the left, so its rows are our columns.
inline AffineD toAffine(const GfMatrix4d& matrix) {
    const auto row = [&](int index) { return Vec3d{matrix[index][0], matrix[index][1], matrix[index][2]}; };
    return AffineD::fromColumns(row(0), row(1), row(2), row(3));
}

inline GfMatrix4d toMatrix(const AffineD& transform) {
    GfMatrix4d matrix(1);
    for (int row = 0; row < 4; ++row) {
        const Vec3d image = row < 3 ? transform.column(row) : transform.origin();
        matrix.SetRow3(row, {image.x, image.y, image.z});
    }
    return matrix;
}

/// Whatever USD can cast to a `T`, or else `fallback`.
template <class T> T valueOr(const VtValue& value, const T& fallback) {
    return VtValue::Cast<T>(value).GetWithDefault(fallback);
}

}  // namespace rayloom::usd
