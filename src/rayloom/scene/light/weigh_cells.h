#pragma once

#include "rayloom/scene/texture/texture.h"

namespace rayloom {

/// The light that each cell of an environment map's grid sends.
struct WeighCells {
    TextureRecord texture;
    uint32_t columns, rows;
    float* weights;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t column = i % columns;
        const uint32_t row = i / columns;
        // Filtering carries a texel's light into the cells next to it, so those count it too.
        const auto edge = [](uint32_t cell, uint32_t cells, int32_t texels) {
            return static_cast<int32_t>(int64_t{cell} * texels / cells);
        };
        const int32_t left = edge(column, columns, texture.width);
        const int32_t right = edge(column + 1, columns, texture.width);
        const int32_t bottom = edge(row, rows, texture.height);
        const int32_t top = edge(row + 1, rows, texture.height);
        constexpr float kBorderWeight = 1.0F / 6.0F;
        float sum = 0;
        float total = 0;
        for (int32_t y = bottom - 1; y <= top; ++y) {
            for (int32_t x = left - 1; x <= right; ++x) {
                const float weight =
                    (x < left || x == right ? kBorderWeight : 1.0F) * (y < bottom || y == top ? kBorderWeight : 1.0F);
                sum +=
                    weight *
                    max(0.0F,
                        average(
                            texture.texel((x + texture.width) % texture.width, clamp(y, 0, texture.height - 1)).xyz()));
                total += weight;
            }
        }
        weights[i] = sum / total * std::sin(kPi * (static_cast<float>(row) + 0.5F) / static_cast<float>(rows));
    }
};

}  // namespace rayloom
