// Spheres, cylinders, cones and capsules, within 0.1% of the true shapes and with their true normals.
#pragma once

#include "rayloom/scene/geometry/mesh.h"

namespace rayloom::usd {

enum class ImplicitKind : uint8_t { Sphere, Cylinder, Capsule };

/// A shape about the Z axis, but for its scale.
struct ImplicitForm {
    ImplicitKind kind;
    /// The larger of the two is 1.
    float bottomRadius = 1, topRadius = 1;
    /// A capsule's is without its ends.
    float height = 1;

    auto operator<=>(const ImplicitForm&) const = default;
};

Mesh makeMesh(const ImplicitForm& form);

/// As a prim gives it. A cone is a cylinder with no top.
struct ImplicitShape {
    ImplicitKind kind;
    double bottomRadius, topRadius, height;
    /// 0 to 2 for X to Z.
    int axis;
};

}  // namespace rayloom::usd
