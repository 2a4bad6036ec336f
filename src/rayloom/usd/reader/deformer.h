#pragma once

#include <pxr/usd/usdSkel/cache.h>

#include <mutex>

#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// Moves a prim's points by their velocities, and its points and normals by its blend shapes and its skeleton. It is
/// thread-safe, and good until the stage's next edit.
class Deformer {
public:
    /// `prim` may be an instance proxy. Returns whether it has any of these, in which case `primvars` get the results.
    bool deform(const UsdPrim& prim, UsdTimeCode time, RawPrimvars& primvars, Problems& problems);

private:
    bool skin(const UsdPrim& prim, UsdTimeCode time, RawPrimvars& primvars, Problems& problems);

    std::mutex mutex_;
    SdfPathSet populated_;
    UsdSkelCache cache_;
};

}  // namespace rayloom::usd
