#include "rayloom/usd/hierarchy/prim_facts.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/camera.h>
#include <pxr/usd/usdGeom/gprim.h>
#include <pxr/usd/usdGeom/subset.h>
#include <pxr/usd/usdLux/boundableLightBase.h>
#include <pxr/usd/usdLux/lightAPI.h>
#include <pxr/usd/usdLux/portalLight.h>
#include <pxr/usd/usdShade/material.h>
#include <pxr/usd/usdShade/shader.h>
#include <pxr/usd/usdSkel/root.h>

#include "rayloom/usd/hierarchy/unsupported.h"
#include "rayloom/usd/reader/attributes.h"

namespace rayloom::usd {
namespace {

using Kind = PrimFacts::Kind;

Kind kindOf(const UsdPrim& prim) {
    if (prim.IsA<UsdGeomGprim>()) return Kind::Shape;
    if (prim.IsA<UsdShadeMaterial>()) return Kind::Material;
    // A portal only says where to look for a dome's light.
    if (prim.IsA<UsdShadeShader>() || prim.IsA<UsdShadeNodeGraph>() || prim.IsA<UsdGeomSubset>() ||
        prim.IsA<UsdLuxPortalLight>())
        return Kind::Inert;
    if (prim.IsA<UsdGeomCamera>()) return Kind::Camera;
    if (prim.IsA<UsdGeomPointInstancer>()) return Kind::Instancer;
    const std::string& type = prim.GetTypeName().GetString();
    return prim.HasAPI<UsdLuxLightAPI>() && type.find("Light") != std::string::npos ? Kind::Light : Kind::Group;
}

/// Follows the connections that leave a material or a light.
void readNetwork(const UsdPrim& owner, PrimFacts& facts) {
    const UsdPrimRange own(owner, UsdPrimIsActive);
    std::vector<UsdPrim> nodes(own.begin(), own.end());
    SdfPathSet reached;
    while (!nodes.empty()) {
        const UsdPrim node = nodes.back();
        nodes.pop_back();
        for (const UsdAttribute& attribute : node.GetAuthoredAttributes()) {
            facts.dataVaries =
                facts.dataVaries || (!isPlacementProperty(attribute.GetName()) && attribute.ValueMightBeTimeVarying());
            SdfPathVector sources;
            if (attribute.HasAuthoredConnections()) attribute.GetConnections(&sources);
            for (const SdfPath& source : sources) {
                if (source.HasPrefix(owner.GetPath()) || !reached.insert(source.GetPrimPath()).second) continue;
                if (UsdPrim other = owner.GetStage()->GetPrimAtPath(source.GetPrimPath())) nodes.push_back(other);
            }
        }
    }
    facts.upstream.assign(reached.begin(), reached.end());
}

void readTransform(const UsdGeomXformable& xformable, UsdTimeCode time, PrimFacts& facts) {
    GfMatrix4d matrix(1);
    xformable.GetLocalTransformation(&matrix, &facts.resetsTransform, time);
    facts.transform = toAffine(matrix);
    if (!facts.transform.isFinite()) {
        facts.problems.emplace_back("it is left out, with all below it: its transform is not finite");
        facts.invisible = true;
    } else if (!GfIsClose(matrix.GetColumn(3), GfVec4d::WAxis(), 1e-5)) {
        facts.problems.emplace_back("its transform is not affine, and the last column is ignored");
    }
}

}  // namespace

bool isPlacementProperty(const TfToken& name) {
    const std::string& text = name.GetString();
    return text.starts_with("xformOp") || name == UsdGeomTokens->visibility || name == UsdGeomTokens->purpose ||
           name == UsdGeomTokens->renderVisibility || name == UsdGeomTokens->proxyVisibility ||
           text.starts_with("material:binding");
}

PrimFacts::PrimFacts(const UsdPrim& prim, UsdTimeCode time) : kind(kindOf(prim)) {
    if (kind == Kind::Material) readNetwork(prim, *this);
    if (prim.IsA<UsdGeomSubset>())
        dataVaries = std::ranges::any_of(prim.GetAuthoredAttributes(), &UsdAttribute::ValueMightBeTimeVarying);
    if (kind == Kind::Material || kind == Kind::Inert || prim.IsPseudoRoot()) return;
    isSkelRoot = prim.IsA<UsdSkelRoot>();
    const bool isImageable = prim.IsA<UsdGeomImageable>();
    const bool handsDown = kind == Kind::Group || (kind != Kind::Instancer && !prim.GetAllChildren().empty());
    const TfTokenVector names = propertyNames(prim);

    RawPrimvars constants;
    bool connects = false;
    for (const TfToken& name : names) {
        const UsdAttribute attribute = prim.GetAttribute(name);
        if (!attribute) continue;
        const bool hasVelocities = (name == UsdGeomTokens->velocities || name == UsdGeomTokens->angularVelocities) &&
                                   attribute.GetNumTimeSamples() > 0;
        if (hasVelocities || attribute.ValueMightBeTimeVarying()) {
            (isPlacementProperty(name) ? placementVaries : dataVaries) = true;
            moves |= name.GetString().starts_with("xformOp") || kind == Kind::Instancer;
        }
        connects |= kind == Kind::Light && attribute.HasAuthoredConnections();
        const auto token = [&] {
            const auto value = valueOr<TfToken>(valueAt(attribute, time), {});
            return value == UsdGeomTokens->inherited || !attribute.HasAuthoredValue() ? TfToken() : value;
        };
        if (name == UsdGeomTokens->visibility) invisible = isImageable && token() == UsdGeomTokens->invisible;
        if (name == UsdGeomTokens->purpose && isImageable) purpose = token();
        if (name == UsdGeomTokens->renderVisibility) renderVisibility = token();
        if (name == UsdGeomTokens->proxyVisibility) proxyVisibility = token();
        if (name == UsdGeomTokens->modelDrawMode && prim.IsModel()) drawMode = token();
        if (name == UsdGeomTokens->modelApplyDrawMode) takesDrawMode = valueOr(valueAt(attribute, time), false);
        if (!handsDown || !UsdGeomPrimvar::IsPrimvar(attribute)) continue;
        const UsdGeomPrimvar primvar(attribute);
        if (primvar.GetInterpolation() != UsdGeomTokens->constant) continue;
        if (std::optional<RawPrimvar> raw = readRawPrimvar(primvar, time))
            constants[primvar.GetPrimvarName()] = *std::move(raw);
    }
    takesDrawMode = prim.IsModel() && (takesDrawMode || prim.IsComponent());
    if (!constants.empty()) primvars = std::make_shared<RawPrimvars>(std::move(constants));
    if (const UsdGeomXformable xformable(prim); xformable) readTransform(xformable, time, *this);
    if (connects) readNetwork(prim, *this);
    if (kind == Kind::Instancer)
        instances = std::make_unique<PointInstances>(readPointInstances(UsdGeomPointInstancer(prim), time, problems));
    findUnsupported(prim, names, time, problems);
}

}  // namespace rayloom::usd
