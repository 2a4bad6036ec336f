#pragma once

#include <pxr/usd/usdGeom/pointInstancer.h>

#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// A point instancer at one time.
struct PointInstances {
    /// As `InstanceLevel` takes them.
    std::shared_ptr<const RawPrimvars> primvars;
    /// By prototype, its visible instances.
    std::vector<VtIntArray> indices;
};

PointInstances readPointInstances(const UsdGeomPointInstancer& instancer, UsdTimeCode time, Problems& problems);

/// Replaces the transforms among `primvars` by those that the instancer's velocities give. Returns whether it has any.
bool applyVelocities(const UsdGeomPointInstancer& instancer, UsdTimeCode time, RawPrimvars& primvars);

}  // namespace rayloom::usd
