#pragma once

#include "rayloom/scene/material_point.h"

namespace rayloom {

/// A hit as integrators see it. `bsdfAt` gives its closures.
class SurfacePoint {
public:
    RAYLOOM_HD SurfacePoint(const FlatScene& scene, const Hit& hit) : SurfacePoint(MaterialPoint(scene, hit)) {}
    RAYLOOM_HD explicit SurfacePoint(const MaterialPoint& patterns)
        : patterns_(patterns), shape_(patterns.onMesh().shape()) {}

    RAYLOOM_HD const TriangleShape& shape() const { return shape_; }
    /// Its records and ids.
    RAYLOOM_HD const MeshPoint& onMesh() const { return patterns_.onMesh(); }
    RAYLOOM_HD Membership links() const { return onMesh().object().links; }

    RAYLOOM_HD Vec3 emission() const { return patterns_.emission(); }
    /// The probability that it is there, and not in a hole of a cut-out.
    RAYLOOM_HD float presence() const { return patterns_.presence(); }
    /// Whether light from behind may get through some part of its object.
    RAYLOOM_HD bool mayTransmit() const { return onMesh().binding().transmits; }
    RAYLOOM_HD bool isSolid() const { return patterns_.isSolid(); }

    /// The base colour, filtered over a ray cone of this width.
    RAYLOOM_HD Vec3 albedo(float coneWidth = 0) const { return inputs(coneWidth).diffuse; }
    /// Of the front face.
    RAYLOOM_HD Vec3 shadingNormal() const { return patterns_.shadingNormal(shape_, inputs(0).normal); }

    // What closures are made from.
    RAYLOOM_HD const MaterialPoint& patterns() const { return patterns_; }
    RAYLOOM_HD SurfaceInputs inputs(float coneWidth) const {
        return patterns_.inputs(coneWidth > 0 ? square(coneWidth) / shape_.area : 0);
    }

private:
    MaterialPoint patterns_;
    TriangleShape shape_;
};

}  // namespace rayloom
