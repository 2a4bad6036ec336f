// Reading a prim's attributes and primvars.
#pragma once

#include <pxr/usd/usdGeom/primvar.h>

#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// Empty if the attribute is missing, or has no value.
inline VtValue valueAt(const UsdAttribute& attribute, UsdTimeCode time) {
    VtValue value;
    if (attribute) attribute.Get(&value, time);
    return value;
}

/// Those that are authored and, under value clips, which need no spec in a layer, those of the prim's schemas too.
TfTokenVector propertyNames(const UsdPrim& prim);

/// Nothing if it has no value.
std::optional<RawPrimvar> readRawPrimvar(const UsdGeomPrimvar& primvar, UsdTimeCode time);

/// The time to which velocities carry `positions`. The earliest time means their first sample, and not long before it.
UsdTimeCode motionTime(const UsdAttribute& positions, UsdTimeCode time);

}  // namespace rayloom::usd
