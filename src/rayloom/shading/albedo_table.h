#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// The directional albedo of GGX: `x` times the reflectance head on, plus `y` times that at a grazing angle.
struct AlbedoTable {
    static constexpr uint32_t kSize = 32;
    /// Each roughness has a row over the root of the cosine, and then that row's mean over the hemisphere.
    static constexpr uint32_t kStride = kSize + 1;

    Vec2* entries;

    RAYLOOM_HD Vec2 at(float roughness, float cosine) const {
        const Cell column = Cell::of(safeSqrt(cosine));
        return mix(inColumn(roughness, column.first), inColumn(roughness, column.first + 1), column.weight);
    }

    RAYLOOM_HD Vec2 mean(float roughness) const { return inColumn(roughness, kSize); }

    struct Cell {
        uint32_t first;
        float weight;

        static RAYLOOM_HD Cell of(float value) {
            const float position = saturate(value) * (kSize - 1);
            const uint32_t first = min(static_cast<uint32_t>(position), kSize - 2);
            return {first, position - static_cast<float>(first)};
        }
    };

    RAYLOOM_HD Vec2 inColumn(float roughness, uint32_t column) const {
        const Cell row = Cell::of(roughness);
        return mix(entries[row.first * kStride + column], entries[(row.first + 1) * kStride + column], row.weight);
    }
};

}  // namespace rayloom
