// The sum of a scene's environments, blurred beforehand for a preview.
#pragma once

#include "rayloom/sensor/camera.h"
#include "rayloom/shading/light_shapes.h"

namespace rayloom {

struct Sky {
    static constexpr int32_t kWidth = 64, kHeight = 32;
    /// Lobes of cos^128, cos^8 and cos, which suit a roughness of 0.25, 0.5, and 0.75 or more.
    static constexpr int32_t kLevels = 3;

    /// All of it, if there are no maps.
    Vec3 constant{};
    /// Latitude-longitude, one after another.
    Vec4* maps = nullptr;

    RAYLOOM_HD Vec3 around(Vec3 direction, float roughness) const {
        if (maps == nullptr) return constant;
        const Vec2 st = LatLong::along(direction).st;
        const auto level = [&](int32_t index) {
            const TextureRecord map{maps + index * kWidth * kHeight, nullptr, kWidth, kHeight, TexelType::Float};
            return map.sample(st, Wrap::Repeat, Wrap::Clamp).xyz();
        };
        const float position = clamp(4 * roughness - 1, 0.0F, 2.0F);
        const auto below = static_cast<int32_t>(position);
        return below == kLevels - 1 ? level(below)
                                    : mix(level(below), level(below + 1), position - static_cast<float>(below));
    }
};

RAYLOOM_HD LatLong texelCenter(uint32_t texel, uint32_t width, uint32_t height) {
    return LatLong::at(positionInPicture(texel, {0.5F, 0.5F}, width, height));
}

/// One of the patches that the maps are summed from.
struct SkyPatch {
    static constexpr uint32_t kColumns = 128, kRows = 64;

    Vec4 directionAndSize;
    Vec4 radiance;
};

struct GatherSky {
    std::span<const EnvironmentRecord> environments;
    const TextureRecord* textures;
    SkyPatch* patches;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const LatLong place = texelCenter(i, SkyPatch::kColumns, SkyPatch::kRows);
        Vec3 sum{};
        // Texels no smaller than the patches, so that none of a sun falls between them.
        for (const EnvironmentRecord& record : environments)
            sum += EnvironmentShape(record, textures).around(place.direction, 2.0F / SkyPatch::kRows);
        patches[i] = {Vec4::from(place.direction, place.ring), Vec4::from(sum, 1)};
    }
};

struct BlurSky {
    std::span<const SkyPatch> patches;
    Vec4* maps;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const Vec3 direction = texelCenter(i, Sky::kWidth, Sky::kHeight).direction;
        std::array<Vec4, Sky::kLevels> sums{};
        for (const SkyPatch& patch : patches) {
            const float cosine = dot(direction, patch.directionAndSize.xyz());
            if (cosine <= 0) continue;
            const float eighth = cosine > 0.01F ? square(square(square(cosine))) : 0;
            const Vec4 light = patch.radiance * patch.directionAndSize.w;
            if (eighth > 0.1F) sums[0] = sums[0] + light * square(square(square(square(eighth))));
            sums[1] = sums[1] + light * eighth;
            sums[2] = sums[2] + light * cosine;
        }
        RAYLOOM_UNROLL
        for (uint32_t level = 0; level < Sky::kLevels; ++level)
            maps[level * Sky::kWidth * Sky::kHeight + i] = sums[level] * (1 / sums[level].w);
    }
};

}  // namespace rayloom
