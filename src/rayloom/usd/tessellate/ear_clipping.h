// Cuts one polygon into triangles. `corners` are its indices into `points`.
#pragma once

#include <span>
#include <vector>

#include "rayloom/scene/geometry/mesh.h"

namespace rayloom::usd {

/// Whether the triangles from its first corner are right.
bool isFan(std::span<const Vec3> points, std::span<const int> corners);

/// As positions among the corners. There are always two fewer than corners, even if the outline crosses itself.
std::vector<Triangle> clipEars(std::span<const Vec3> points, std::span<const int> corners);

}  // namespace rayloom::usd
