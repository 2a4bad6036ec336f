// Reads numbers of any type and layout, on whichever device they are.
#pragma once

#include "rayloom/api/scalar_type.h"
#include "rayloom/device/atomics.h"
#include "rayloom/math/affine.h"
#include "rayloom/math/strided.h"

namespace rayloom {

RAYLOOM_HD float halfToFloat(uint32_t bits) {
    const uint32_t magnitude = (bits & 0x7fff) << 13;
    const float value =
        (bits & 0x7c00) == 0x7c00 ? floatFromBits(magnitude | 0x7f800000) : floatFromBits(magnitude) * 0x1p112F;
    return (bits & 0x8000) != 0 ? -value : value;
}

struct ArrayReader {
    static constexpr size_t kMostAxes = 12;

    const void* data;
    Scalar type;
    /// The fastest first.
    uint32_t axes;
    std::array<uint32_t, kMostAxes> sizes;
    std::array<int64_t, kMostAxes> strides;

    /// Where an item lies, by its number in a packed array.
    RAYLOOM_HD int64_t offsetOf(uint32_t index) const {
        int64_t offset = 0;
        uint32_t axis = 0;
        for (; axis + 1 < axes; index /= sizes[axis++]) offset += index % sizes[axis] * strides[axis];
        return offset + index * strides[axis];
    }

    /// It holds all 32-bit integers, and keeps larger ones out of their range.
    RAYLOOM_HD double at(int64_t offset) const {
        const auto read = [&](auto kind) { return static_cast<const decltype(kind)*>(data)[offset]; };
        switch (type) {
        case Scalar::Bool: return read(uint8_t{}) != 0 ? 1 : 0;
        case Scalar::Int8: return read(int8_t{});
        case Scalar::UInt8: return read(uint8_t{});
        case Scalar::Int16: return read(int16_t{});
        case Scalar::UInt16: return read(uint16_t{});
        case Scalar::Int32: return read(int32_t{});
        case Scalar::UInt32: return read(uint32_t{});
        case Scalar::Int64: return static_cast<double>(read(int64_t{}));
        case Scalar::UInt64: return static_cast<double>(read(uint64_t{}));
        case Scalar::Float16: return halfToFloat(read(uint16_t{}));
        case Scalar::BFloat16: return floatFromBits(uint32_t{read(uint16_t{})} << 16);
        case Scalar::Float32: return read(float{});
        case Scalar::Float64: break;
        }
        return read(double{});
    }
};

/// As `uint32_t`, a negative number keeps its bits, and one that does not fit gets them all.
template <class To> struct ConvertArray {
    ArrayReader from;
    To* to;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const double value = from.at(from.offsetOf(i));
        if constexpr (std::is_same_v<To, uint32_t>) {
            to[i] = value >= -0x1p31 && value < 0x1p32 ? static_cast<uint32_t>(static_cast<int64_t>(value)) : kNone;
        } else {
            to[i] = static_cast<To>(value);
        }
    }
};

/// Lowers `firstBad` to the number of each value that is not below `end`.
struct FindOutOfRange {
    Column<uint32_t> values;
    uint32_t end;
    uint32_t* firstBad;

    RAYLOOM_HD void operator()(uint32_t i) const {
        if (values[i] >= end) atomic::lower(*firstBad, i);
    }
};

struct ReadTransforms {
    /// Its items are the matrices.
    ArrayReader from;
    int64_t rowStride, columnStride;
    bool hasFourRows;
    Vec3 zero;
    AffineD* to;
    /// Lowered to the number of each one that is not finite, or not affine.
    uint32_t* firstBad;

    RAYLOOM_HD void operator()(uint32_t i) const {
        // An inverse worked out in floats has errors in its last row too.
        constexpr double kSlack = 1e-4;
        const int64_t first = from.offsetOf(i);
        const auto row = [&](int index) {
            const auto at = [&](int column) { return from.at(first + index * rowStride + column * columnStride); };
            return AffineD::Row{{at(0), at(1), at(2)}, at(3)};
        };
        const AffineD transform{{row(0), row(1), row(2)}};
        const AffineD::Row last = hasFourRows ? row(3) : AffineD::Row{{}, 1};
        const double error = length(last.linear) + std::fabs(last.translation - 1);
        if (!transform.isFinite() || !(error < kSlack)) atomic::lower(*firstBad, i);
        to[i] = transform.relativeTo(zero);
    }
};

}  // namespace rayloom
