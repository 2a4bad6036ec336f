#pragma once

#include "rayloom/scene/geometry/mesh.h"

namespace rayloom {

/// The unit sphere as a geodesic icosphere of `20 * frequency^2` triangles, with the sphere's own normals. It lies as
/// far outside the sphere as inside: by about `0.15 / frequency^2`.
Mesh makeSphere(int frequency);

}  // namespace rayloom
