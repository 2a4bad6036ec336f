#pragma once

#include "rayloom/scene/geometry/mesh.h"

namespace rayloom {

/// The unit sphere, with normals: an octahedron whose faces are each cut into `4^levels` triangles.
Mesh makeSphere(int levels);

}  // namespace rayloom
