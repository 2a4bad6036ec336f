// The kernels that fill the table.
#pragma once

#include "rayloom/shading/albedo_table.h"
#include "rayloom/shading/microfacet.h"

namespace rayloom {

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
