#include "rayloom/usd/reader/point_instancer.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>

#include "rayloom/usd/reader/attributes.h"

namespace rayloom::usd {

bool applyVelocities(const UsdGeomPointInstancer& instancer, UsdTimeCode time, RawPrimvars& primvars) {
    if (instancer.GetVelocitiesAttr().GetNumTimeSamples() + instancer.GetAngularVelocitiesAttr().GetNumTimeSamples() ==
        0)
        return false;
    VtMatrix4dArray transforms;
    if (!time.IsEarliestTime() &&
        instancer.ComputeInstanceTransformsAtTime(&transforms, time, time, UsdGeomPointInstancer::ExcludeProtoXform,
                                                  UsdGeomPointInstancer::IgnoreMask)) {
        primvars.erase(HdInstancerTokens->instanceTranslations);
        primvars.erase(HdInstancerTokens->instanceRotations);
        primvars.erase(HdInstancerTokens->instanceScales);
        primvars[HdInstancerTokens->instanceTransforms] = {HdInterpolationInstance, VtValue::Take(transforms)};
    }
    return true;
}

PointInstances readPointInstances(const UsdGeomPointInstancer& instancer, UsdTimeCode time, Problems& problems) {
    RawPrimvars primvars;
    for (const UsdGeomPrimvar& primvar : UsdGeomPrimvarsAPI(instancer).GetPrimvarsWithAuthoredValues()) {
        std::optional<RawPrimvar> raw = readRawPrimvar(primvar, time);
        if (!raw) continue;
        if (raw->interpolation > HdInterpolationUniform) raw->interpolation = HdInterpolationInstance;
        primvars[primvar.GetPrimvarName()] = *std::move(raw);
    }
    const auto take = [&](const TfToken& name, const UsdAttribute& attribute) {
        if (const VtValue value = valueAt(attribute, time); value.GetArraySize() > 0)
            primvars[name] = {HdInterpolationInstance, value};
    };
    take(HdInstancerTokens->instanceTranslations, instancer.GetPositionsAttr());
    take(HdInstancerTokens->instanceRotations, instancer.GetOrientationsAttr());
    take(HdInstancerTokens->instanceRotations, instancer.GetOrientationsfAttr());
    take(HdInstancerTokens->instanceScales, instancer.GetScalesAttr());
    applyVelocities(instancer, time, primvars);

    SdfPathVector prototypes;
    instancer.GetPrototypesRel().GetForwardedTargets(&prototypes);
    const auto chosen = valueOr<VtIntArray>(valueAt(instancer.GetProtoIndicesAttr(), time), {});
    if (const size_t positions = valueAt(instancer.GetPositionsAttr(), time).GetArraySize(); positions > chosen.size())
        problems.push_back(format("it has {} positions, but {} protoIndices", positions, chosen.size()));
    const std::vector<bool> mask = instancer.ComputeMaskAtTime(time);
    std::vector<VtIntArray> indices(prototypes.size());
    std::optional<int> stray;
    for (size_t i = 0; i < chosen.size(); ++i) {
        if (static_cast<size_t>(chosen[i]) >= indices.size()) {
            stray = chosen[i];
        } else if (i >= mask.size() || mask[i]) {
            indices[chosen[i]].push_back(static_cast<int>(i));
        }
    }
    if (stray) {
        problems.push_back(
            format("protoIndices has the index {}, but there are {} prototypes: such instances are left out", *stray,
                   indices.size()));
    }
    return {std::make_shared<RawPrimvars>(std::move(primvars)), std::move(indices)};
}

}  // namespace rayloom::usd
