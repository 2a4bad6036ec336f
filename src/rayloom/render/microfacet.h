// The GGX microfacet model, in a space where the surface's normal is +Z.
#pragma once

#include "rayloom/math/sampling.h"

namespace rayloom {

struct Ggx {
    float alpha;

    /// A mirror is the narrowest lobe that floats resolve, so it needs no case of its own.
    static RAYLOOM_HD Ggx fromRoughness(float roughness) { return {max(square(roughness), 1e-4F)}; }

    /// The density of facet normals.
    RAYLOOM_HD float distribution(Vec3 h) const {
        const float alpha2 = square(alpha);
        return 1.0F / (kPi * alpha2 * square((square(h.x) + square(h.y)) / alpha2 + square(h.z)));
    }

    /// |cos| (1 + 2 Lambda), which stays finite at the horizon.
    RAYLOOM_HD float projected(Vec3 w) const {
        return std::sqrt(square(alpha) * (square(w.x) + square(w.y)) + square(w.z));
    }

    /// The density of facet normals seen from `out`, over `dot(out, h)`.
    RAYLOOM_HD float visibleDensity(Vec3 out, Vec3 h) const {
        return 2.0F * distribution(h) / (out.z + projected(out));
    }

    /// The share of the facets seen from `out` that `in` sees too (height-correlated Smith).
    RAYLOOM_HD float unshadowed(Vec3 out, Vec3 in) const {
        const float cosIn = std::fabs(in.z);
        return cosIn * (out.z + projected(out)) / (cosIn * projected(out) + out.z * projected(in));
    }

    /// A facet normal seen from `out`, by spherical caps (Dupuy and Benyoub 2023).
    RAYLOOM_HD Vec3 sampleVisible(Vec3 out, Vec2 u) const {
        const Vec3 stretched = normalize(Vec3{out.x * alpha, out.y * alpha, out.z});
        const Vec3 h = sampleCone(u, 1.0F + stretched.z) + stretched;
        return normalizeOr({h.x * alpha, h.y * alpha, h.z}, {0, 0, 1});
    }
};

/// Schlick's weight of the reflectance at a grazing angle.
RAYLOOM_HD float grazingWeight(float cosine) {
    const float rest = saturate(1.0F - cosine);
    return square(square(rest)) * rest;
}

/// Exact, for unpolarised light. `eta` is the far side's index over the near side's.
RAYLOOM_HD float fresnelDielectric(float cosine, float eta) {
    const float cosFar2 = 1.0F - (1.0F - square(cosine)) / square(eta);
    if (cosFar2 <= 0) return 1;
    const float cosFar = std::sqrt(cosFar2);
    return 0.5F * (square((cosine - eta * cosFar) / (cosine + eta * cosFar)) +
                   square((eta * cosine - cosFar) / (eta * cosine + cosFar)));
}

/// How much a GGX lobe reflects: `x` times the reflectance head on, plus `y` times that at a grazing angle.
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

struct IntegrateAlbedo {
    AlbedoTable table;

    RAYLOOM_HD void operator()(uint32_t i) const {
        constexpr uint32_t kSize = AlbedoTable::kSize;
        constexpr uint32_t kSamples = 512;
        const uint32_t row = i / kSize;
        const Ggx ggx = Ggx::fromRoughness(static_cast<float>(row) / (kSize - 1));
        const float cosine = max(1e-4F, square(static_cast<float>(i % kSize) / (kSize - 1)));
        const Vec3 out{safeSqrt(1.0F - square(cosine)), 0, cosine};
        Vec2 sum{};
        for (uint32_t sample = 0; sample < kSamples; ++sample) {
            const Vec3 h = ggx.sampleVisible(
                out, {(static_cast<float>(sample) + 0.5F) / kSamples, unitFloat(reverseBits(sample))});
            const Vec3 in = reflect(out, h);
            const float grazing = grazingWeight(dot(out, h));
            if (in.z > 0) sum = sum + Vec2{1.0F - grazing, grazing} * ggx.unshadowed(out, in);
        }
        table.entries[row * AlbedoTable::kStride + i % kSize] = sum * (1.0F / kSamples);
    }
};

/// Averages the table as it is interpolated, so that lobes scaled by it add up to one.
struct AverageAlbedo {
    AlbedoTable table;

    RAYLOOM_HD void operator()(uint32_t row) const {
        constexpr uint32_t kSteps = 256;
        const Vec2* entries = table.entries + size_t{row} * AlbedoTable::kStride;
        Vec2 sum{};
        float total = 0;
        for (uint32_t step = 0; step < kSteps; ++step) {
            const float root = (static_cast<float>(step) + 0.5F) / kSteps;
            const auto cell = AlbedoTable::Cell::of(root);
            sum = sum + mix(entries[cell.first], entries[cell.first + 1], cell.weight) * (root * root * root);
            total += root * root * root;
        }
        table.entries[row * AlbedoTable::kStride + AlbedoTable::kSize] = sum * (1.0F / total);
    }
};

}  // namespace rayloom
