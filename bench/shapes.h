// What generated scenes are made with.
#pragma once

#include <tbb/parallel_for.h>

#include <random>

#include "subject.h"

namespace rayloom::bench {

/// Appends a grid of quads, with `pointAt(u, v)` for u and v from 0 to 1.
template <class PointAt> void addGrid(Mesh& mesh, uint32_t columns, uint32_t rows, const PointAt& pointAt) {
    const auto first = static_cast<uint32_t>(mesh.points.size());
    const size_t firstTriangle = mesh.triangles.size();
    mesh.points.resize(first + size_t{columns + 1} * (rows + 1));
    mesh.triangles.resize(firstTriangle + size_t{2} * columns * rows);
    tbb::parallel_for(0U, rows + 1, [&](uint32_t row) {
        for (uint32_t column = 0; column <= columns; ++column) {
            const uint32_t corner = first + row * (columns + 1) + column;
            mesh.points[corner] = pointAt(static_cast<float>(column) / static_cast<float>(columns),
                                          static_cast<float>(row) / static_cast<float>(rows));
            if (row == rows || column == columns) continue;
            Triangle* quad = &mesh.triangles[firstTriangle + 2 * (size_t{row} * columns + column)];
            quad[0] = {corner, corner + 1, corner + columns + 2};
            quad[1] = {corner, corner + columns + 2, corner + columns + 1};
        }
    });
}

struct Random {
    std::mt19937 engine{1};

    float between(float low, float high) { return mix(low, high, unitFloat(engine())); }
    Vec3 direction() { return sampleCone({between(0, 1), between(0, 1)}, 2); }
};

}  // namespace rayloom::bench
