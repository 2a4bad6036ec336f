#include "rayloom/usd/reader/attributes.h"

#include <pxr/usd/pcp/primIndex.h>
#include <pxr/usd/usd/tokens.h>

#include "rayloom/usd/assets/color_space.h"

namespace rayloom::usd {

TfTokenVector propertyNames(const UsdPrim& prim) {
    // A prototype is composed from one of its instances, and has that one's clips.
    UsdPrim above = prim.IsInPrototype() && !prim.IsPrototype()
                        ? prim.GetStage()->GetPrimAtPath(prim.GetPrimIndex().GetPath())
                        : prim;
    while (above && !above.IsPseudoRoot() && !above.HasAuthoredMetadata(UsdTokens->clips)) above = above.GetParent();
    return above && !above.IsPseudoRoot() ? prim.GetPropertyNames() : prim.GetAuthoredPropertyNames();
}

std::optional<RawPrimvar> readRawPrimvar(const UsdGeomPrimvar& primvar, UsdTimeCode time) {
    static const std::map<TfToken, HdInterpolation> interpolations{
        {UsdGeomTokens->uniform, HdInterpolationUniform},
        {UsdGeomTokens->varying, HdInterpolationVarying},
        {UsdGeomTokens->vertex, HdInterpolationVertex},
        {UsdGeomTokens->faceVarying, HdInterpolationFaceVarying}};
    if (!primvar.HasAuthoredValue()) return {};
    const auto found = interpolations.find(primvar.GetInterpolation());
    RawPrimvar raw{found == interpolations.end() ? HdInterpolationConstant : found->second,
                   valueAt(primvar.GetAttr(), time)};
    if (raw.value.IsEmpty() || (raw.value.IsArrayValued() && raw.value.GetArraySize() == 0)) return {};
    primvar.GetIndices(&raw.indices, time);
    if (primvar.GetTypeName().GetRole() == SdfValueRoleNames->Color) raw.colorSpace = colorSpaceOf(primvar.GetAttr());
    return raw;
}

UsdTimeCode motionTime(const UsdAttribute& positions, UsdTimeCode time) {
    if (!time.IsEarliestTime()) return time;
    double first = 0;
    bool hasSamples = false;
    positions.GetBracketingTimeSamples(time.GetValue(), &first, &first, &hasSamples);
    return hasSamples ? first : 0.0;
}

}  // namespace rayloom::usd
