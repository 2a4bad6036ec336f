// Values that lie at even steps in someone else's memory.
#pragma once

#include "rayloom/math/scalar.h"

namespace rayloom {

template <class T> struct Strided {
    T* first = nullptr;
    /// In bytes.
    int64_t step = sizeof(T);

    RAYLOOM_HD T& operator[](uint32_t index) const {
        using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
        return *reinterpret_cast<T*>(reinterpret_cast<Byte*>(first) + index * step);
    }
};

/// A value for each index or, with no `values`, one for all.
template <class T> struct Column {
    Strided<const T> values;
    T common{};

    RAYLOOM_HD T operator[](uint32_t index) const { return values.first != nullptr ? values[index] : common; }
};

}  // namespace rayloom
