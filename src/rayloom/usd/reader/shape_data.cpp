#include "rayloom/usd/reader/shape_data.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/nurbsCurves.h>
#include <pxr/usd/usdGeom/nurbsPatch.h>
#include <pxr/usd/usdGeom/subset.h>
#include <pxr/usd/usdShade/materialBindingAPI.h>

#include "rayloom/usd/reader/attributes.h"
#include "rayloom/usd/tessellate/nurbs.h"

namespace rayloom::usd {
namespace {

/// Returns whether any varies with time.
bool readSubsets(const UsdPrim& mesh, UsdTimeCode time, std::vector<FaceSubset>& subsets, Problems& problems) {
    subsets.clear();
    bool varies = false;
    for (const UsdPrim& child : mesh.GetFilteredChildren(UsdPrimIsActive)) {
        const UsdGeomSubset subset(child);
        if (!subset) continue;
        const auto family = valueOr<TfToken>(valueAt(subset.GetFamilyNameAttr(), time), {});
        const bool hasFaces = valueOr<TfToken>(valueAt(subset.GetElementTypeAttr(), time), {}) == UsdGeomTokens->face;
        const bool binds = !child.GetAuthoredPropertyNames(UsdShadeMaterialBindingAPI::CanContainPropertyName).empty();
        const bool paints = hasFaces && (family == UsdShadeTokens->materialBind || (binds && family.IsEmpty()));
        if (binds && !paints)
            problems.push_back(
                format("the material of subset '{}' is ignored: only faces of the family materialBind take one",
                       child.GetName()));
        if (paints && family.IsEmpty())
            problems.push_back(
                format("subset '{}' has a material but no familyName, and counts as materialBind", child.GetName()));
        const UsdAttribute visibility = child.GetAttribute(UsdGeomTokens->visibility);
        const bool isHidden = hasFaces && valueOr<TfToken>(valueAt(visibility, time), {}) == UsdGeomTokens->invisible;
        varies = varies || subset.GetIndicesAttr().ValueMightBeTimeVarying() ||
                 (visibility && visibility.ValueMightBeTimeVarying());
        if (paints || isHidden)
            subsets.push_back(
                {child.GetName(), valueOr<VtIntArray>(valueAt(subset.GetIndicesAttr(), time), {}), isHidden});
    }
    return varies;
}

template <class T> T read(const UsdAttribute& attribute, UsdTimeCode time) {
    return valueOr(valueAt(attribute, time), T{});
}

/// Hydra gives only their control hulls.
void sampleNurbs(const UsdPrim& prim, UsdTimeCode time, ShapeData& data, Problems& problems) {
    if (const UsdGeomNurbsPatch patch(prim); patch) {
        const auto uKnots = read<VtDoubleArray>(patch.GetUKnotsAttr(), time);
        const auto vKnots = read<VtDoubleArray>(patch.GetVKnotsAttr(), time);
        const auto weights = read<VtDoubleArray>(patch.GetPointWeightsAttr(), time);
        const NurbsBasis u{read<int>(patch.GetUVertexCountAttr(), time), read<int>(patch.GetUOrderAttr(), time), uKnots,
                           read<GfVec2d>(patch.GetURangeAttr(), time)};
        const NurbsBasis v{read<int>(patch.GetVVertexCountAttr(), time), read<int>(patch.GetVOrderAttr(), time), vKnots,
                           read<GfVec2d>(patch.GetVRangeAttr(), time)};
        data.topology =
            MeshTopology{.faces = sampleNurbsPatch(u, v, weights, read<TfToken>(patch.GetOrientationAttr(), time),
                                                   data.primvars, problems),
                         .isSampled = true};
    }
    if (const UsdGeomNurbsCurves curves(prim); curves) {
        const auto counts = read<VtIntArray>(curves.GetCurveVertexCountsAttr(), time);
        const auto orders = read<VtIntArray>(curves.GetOrderAttr(), time);
        const auto knots = read<VtDoubleArray>(curves.GetKnotsAttr(), time);
        const auto ranges = read<VtVec2dArray>(curves.GetRangesAttr(), time);
        const auto weights = read<VtDoubleArray>(curves.GetPointWeightsAttr(), time);
        if (orders.size() < counts.size()) throw Error("it has {} orders for {} curves", orders.size(), counts.size());
        std::vector<NurbsBasis> bases;
        std::span<const double> left = knots;
        for (size_t i = 0; i < counts.size(); ++i) {
            const auto own = static_cast<size_t>(clamp<int64_t>(int64_t{counts[i]} + orders[i], 0, std::ssize(left)));
            bases.push_back({counts[i], orders[i], left.first(own), i < ranges.size() ? ranges[i] : GfVec2d(0)});
            left = left.subspan(own);
        }
        data.topology = sampleNurbsCurves(bases, weights, data.primvars, problems);
    }
}

}  // namespace

void ShapeData::completeFromStage(const SdfPath& path, Deformer& deformer, Problems& problems) {
    const UsdPrim& prim = source->prim;
    const UsdTimeCode time = source->time();
    const UsdPrim placed = prim.GetPath() == path ? prim : prim.GetStage()->GetPrimAtPath(path);
    bool followsTime = deformer.deform(placed ? placed : prim, time, primvars, problems);
    const UsdGeomPointBased withPoints(prim);
    deforms = followsTime || (withPoints && withPoints.GetPointsAttr().ValueMightBeTimeVarying());

    for (auto& [name, primvar] : primvars) {
        if (!primvar.colorSpace) continue;
        const UsdAttribute attribute = prim.GetAttribute(TfToken("primvars:" + name.GetString()));
        if (attribute) primvar.colorSpace = colorSpaceOf(attribute);
    }
    if (auto* mesh = std::get_if<MeshTopology>(&topology)) {
        followsTime |= readSubsets(prim, time, mesh->subsets, problems);
        const UsdGeomMesh authored(prim);
        // An exporter that writes normals and no scheme has forgotten `none`.
        mesh->ignoresScheme = !authored || (primvars.contains(HdTokens->normals) &&
                                            !authored.GetSubdivisionSchemeAttr().HasAuthoredValue());
        topologyVaries = authored && authored.GetFaceVertexIndicesAttr().ValueMightBeTimeVarying();
    }
    if (const auto fault = faultIn([&] { sampleNurbs(prim, time, *this, problems); }))
        problems.push_back(format("it is drawn as its control hull: {}", *fault));
    if (followsTime) source->followTime();
}

RawPrimvar converted(const RawPrimvar& primvar, const ColorConverter& converter, Problems& problems) {
    if (!primvar.colorSpace) return primvar;
    const ColorTransform transform = converter.transformFrom(*primvar.colorSpace, problems);
    const Vec3 probe{0.25F, 0.5F, 0.75F};
    if (transform(probe) == probe) return primvar;
    RawPrimvar result = primvar;
    const auto convert = [&]<class T>(VtArray<T> colors) {
        for (T& color : colors) {
            const Vec3 value = transform(Vec3{color[0], color[1], color[2]});
            std::ranges::copy(std::array{value.x, value.y, value.z}, color.data());
        }
        result.value = VtValue::Take(colors);
    };
    if (primvar.value.CanCast<VtVec3fArray>()) convert(valueOr<VtVec3fArray>(primvar.value, {}));
    if (primvar.value.CanCast<VtVec4fArray>()) convert(valueOr<VtVec4fArray>(primvar.value, {}));
    if (primvar.value.CanCast<GfVec3f>()) convert(VtVec3fArray(1, valueOr<GfVec3f>(primvar.value, {})));
    if (primvar.value.CanCast<GfVec4f>()) convert(VtVec4fArray(1, valueOr<GfVec4f>(primvar.value, {})));
    return result;
}

TfToken onlyCoordinates(const RawPrimvars& primvars) {
    TfToken only;
    for (const auto& [name, primvar] : primvars) {
        if (primvar.interpolation <= HdInterpolationUniform || !primvar.value.CanCast<VtVec2fArray>()) continue;
        if (!only.IsEmpty()) return {};
        only = name;
    }
    return only;
}

}  // namespace rayloom::usd
