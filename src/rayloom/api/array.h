#pragma once

#include <memory>
#include <span>
#include <vector>

#include "rayloom/api/scalar_type.h"
#include "rayloom/device/device_info.h"
#include "rayloom/math/affine.h"

namespace rayloom {

using Shape = std::vector<int64_t>;

/// How a C++ type lies in an array.
template <class T> struct Element;

template <class T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
struct Element<T> {
    static Shape shape() { return {}; }
    static constexpr Scalar type() {
        if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? Scalar::Float32 : Scalar::Float64;
        if constexpr (std::is_same_v<T, bool>) return Scalar::Bool;
        return static_cast<Scalar>(2 * std::bit_width(sizeof(T)) - (std::is_signed_v<T> ? 1 : 0));
    }
};

template <class T, int64_t... Sizes> struct ElementOf : Element<T> {
    static Shape shape() { return {Sizes...}; }
};
template <> struct Element<Vec2> : ElementOf<float, 2> {};
template <> struct Element<Box> : ElementOf<float, 2, 3> {};
template <class T> struct Element<Vector3<T>> : ElementOf<T, 3> {};
template <class T> struct Element<AffineOf<T>> : ElementOf<T, 3, 4> {};

template <class T>
concept IsElement = requires { Element<T>::type(); };

/// Numbers in host or GPU memory, in any layout. An argument of another type or layout than the work needs is
/// converted. A result is packed, and owns its memory, which outlasts the scene.
struct Array {
    void* data = nullptr;
    Scalar type = Scalar::Float32;
    Shape shape{0};
    /// In numbers, not bytes. Empty if it is packed, with the last axis running fastest.
    Shape strides;
    int gpu = kHost;
    std::shared_ptr<void> owner;

    Array() = default;

    /// Refers to the values.
    template <IsElement T>
    Array(const T* values, size_t count, int onGpu = kHost)
        : data(const_cast<T*>(values)), type(Element<T>::type()), shape(Element<T>::shape()), gpu(onGpu) {
        shape.insert(shape.begin(), static_cast<int64_t>(count));
    }
    template <IsElement T> Array(const std::vector<T>& values) : Array(values.data(), values.size()) {}

    /// Keeps a copy of the value.
    template <IsElement T>
    Array(const T& value) : type(Element<T>::type()), shape(Element<T>::shape()), owner(std::make_shared<T>(value)) {
        data = owner.get();
    }

    size_t size() const;
    size_t bytes() const;

    /// The memory of a packed array, as values of any type.
    template <class T> std::span<T> as() const { return {static_cast<T*>(data), bytes() / sizeof(T)}; }
};

}  // namespace rayloom
