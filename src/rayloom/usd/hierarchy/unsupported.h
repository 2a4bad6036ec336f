#pragma once

#include <pxr/usd/usd/prim.h>

#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

/// Notes what a prim authors that would change the picture, and that nothing else reads. `names` are those of its
/// authored properties.
void findUnsupported(const UsdPrim& prim, const TfTokenVector& names, UsdTimeCode time, Problems& problems);

}  // namespace rayloom::usd
