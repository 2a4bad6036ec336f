#pragma once

#include <array>

#include "rayloom/math/scalar.h"

namespace rayloom {

struct Vec2 {
    float x, y;

    friend RAYLOOM_HD Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
    friend RAYLOOM_HD Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
    friend RAYLOOM_HD Vec2 operator*(Vec2 a, float s) { return {a.x * s, a.y * s}; }
    bool operator==(const Vec2&) const = default;
};

template <class T> struct Vector3 {
    T x, y, z;

    static RAYLOOM_HD Vector3 all(T value) { return {value, value, value}; }
    template <class U> RAYLOOM_HD Vector3<U> as() const {
        return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
    }

    RAYLOOM_HD T operator[](int axis) const {
#ifdef __CUDA_ARCH__
        // Indexing would take the vector out of the registers. On the CPU, selecting would branch.
        const T rest = axis == 1 ? y : z;
        return axis == 0 ? x : rest;
#else
        return std::array{x, y, z}[axis];
#endif
    }

    friend RAYLOOM_HD Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend RAYLOOM_HD Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend RAYLOOM_HD Vector3 operator*(Vector3 a, Vector3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
    friend RAYLOOM_HD Vector3 operator/(Vector3 a, Vector3 b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
    friend RAYLOOM_HD Vector3 operator*(Vector3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
    friend RAYLOOM_HD Vector3 operator/(Vector3 a, T s) { return a * (T{1} / s); }
    friend RAYLOOM_HD Vector3 operator-(Vector3 a) { return {-a.x, -a.y, -a.z}; }
    RAYLOOM_HD Vector3& operator+=(Vector3 other) { return *this = *this + other; }
    bool operator==(const Vector3&) const = default;
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;
/// Three indices into a mesh's points, anticlockwise seen from the front.
using Triangle = Vector3<uint32_t>;

/// Where every three points in a row make a triangle.
RAYLOOM_HD Triangle unindexedTriangle(uint32_t index) { return {3 * index, 3 * index + 1, 3 * index + 2}; }

struct alignas(16) Vec4 {
    float x, y, z, w;

    static RAYLOOM_HD Vec4 from(Vec3 v, float w) { return {v.x, v.y, v.z, w}; }
    RAYLOOM_HD Vec3 xyz() const { return {x, y, z}; }
    RAYLOOM_HD float operator[](int index) const { return index == 3 ? w : xyz()[index]; }

    friend RAYLOOM_HD Vec4 operator+(Vec4 a, Vec4 b) { return from(a.xyz() + b.xyz(), a.w + b.w); }
    friend RAYLOOM_HD Vec4 operator-(Vec4 a, Vec4 b) { return from(a.xyz() - b.xyz(), a.w - b.w); }
    friend RAYLOOM_HD Vec4 operator*(Vec4 a, Vec4 b) { return from(a.xyz() * b.xyz(), a.w * b.w); }
    friend RAYLOOM_HD Vec4 operator*(Vec4 a, float s) { return from(a.xyz() * s, a.w * s); }
    bool operator==(const Vec4&) const = default;
};

template <class T> RAYLOOM_HD T dot(Vector3<T> a, Vector3<T> b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
template <class T> RAYLOOM_HD Vector3<T> cross(Vector3<T> a, Vector3<T> b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
template <class T> RAYLOOM_HD T length(Vector3<T> v) { return std::sqrt(dot(v, v)); }
template <class T> RAYLOOM_HD Vector3<T> normalize(Vector3<T> v) { return v / length(v); }
template <class T> RAYLOOM_HD Vector3<T> abs(Vector3<T> v) { return {std::fabs(v.x), std::fabs(v.y), std::fabs(v.z)}; }
template <class T> RAYLOOM_HD T maxComponent(Vector3<T> v) { return max(max(v.x, v.y), v.z); }
template <class T> RAYLOOM_HD bool isFinite(Vector3<T> v) {
    return std::isfinite(v.x) && std::isfinite(v.y) && std::isfinite(v.z);
}

RAYLOOM_HD Vec3 min(Vec3 a, Vec3 b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
RAYLOOM_HD Vec3 max(Vec3 a, Vec3 b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
RAYLOOM_HD Vec4 abs(Vec4 v) { return Vec4::from(abs(v.xyz()), std::fabs(v.w)); }
RAYLOOM_HD float average(Vec3 v) { return (v.x + v.y + v.z) * (1.0F / 3.0F); }
RAYLOOM_HD Vec3 reflect(Vec3 v, Vec3 normal) { return normal * (2.0F * dot(v, normal)) - v; }

RAYLOOM_HD int largestAxis(Vec3 v) {
    return max(static_cast<int>(v.y > v.x), 2 * static_cast<int>(v.z > max(v.x, v.y)));
}

/// Normalises a vector of any magnitude. One that is zero or not finite gives `fallback`.
RAYLOOM_HD Vec3 normalizeOr(Vec3 v, Vec3 fallback) {
    const Vec3 unit = normalize(v / maxComponent(abs(v)));
    return isFinite(unit) ? unit : fallback;
}

/// The point at barycentric coordinates `uv`, which weigh `b` and `c`.
template <class T> RAYLOOM_HD T interpolate(T a, T b, T c, Vec2 uv) { return a + (b - a) * uv.x + (c - a) * uv.y; }

/// An orthonormal basis whose third axis is given (Duff et al. 2017).
struct Frame {
    Vec3 x, y, z;

    static RAYLOOM_HD Frame around(Vec3 z) {
        const float sign = std::copysign(1.0F, z.z);
        const float a = -1.0F / (sign + z.z);
        const float b = z.x * z.y * a;
        return {{1.0F + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
    }

    RAYLOOM_HD Vec3 toLocal(Vec3 v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
    RAYLOOM_HD Vec3 toWorld(Vec3 v) const { return x * v.x + y * v.y + z * v.z; }
};

}  // namespace rayloom
