#include "rayloom/usd/reader/deformer.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdGeom/xformCache.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/root.h>
#include <pxr/usd/usdSkel/skeletonQuery.h>
#include <pxr/usd/usdSkel/skinningQuery.h>
#include <pxr/usd/usdSkel/utils.h>
#include <tbb/task_arena.h>

#include <numeric>

#include "rayloom/usd/reader/attributes.h"

namespace rayloom::usd {
namespace {

/// Authored normals with no indices, each with the point that carries it.
struct Normals {
    VtVec3fArray values;
    VtIntArray points;
    HdInterpolation interpolation = HdInterpolationVertex;
};

/// Those of a whole face are spread to its corners, which may turn apart.
Normals restNormals(const UsdGeomPointBased& shape, size_t pointCount, UsdTimeCode time) {
    VtVec3fArray authored;
    TfToken interpolation = shape.GetNormalsInterpolation();
    if (const UsdGeomPrimvar primvar = UsdGeomPrimvarsAPI(shape).GetPrimvar(UsdGeomTokens->normals);
        primvar && primvar.ComputeFlattened(&authored, time)) {
        interpolation = primvar.GetInterpolation();
    } else {
        shape.GetNormalsAttr().Get(&authored, time);
    }
    if (authored.empty()) return {};
    Normals normals{authored};
    const UsdGeomMesh mesh(shape);
    if (mesh && (interpolation == UsdGeomTokens->faceVarying || interpolation == UsdGeomTokens->uniform)) {
        normals.interpolation = HdInterpolationFaceVarying;
        mesh.GetFaceVertexIndicesAttr().Get(&normals.points, time);
    } else {
        normals.points.resize(pointCount);
        std::iota(normals.points.begin(), normals.points.end(), 0);
    }
    if (interpolation == UsdGeomTokens->constant) normals.values.assign(pointCount, authored.cfront());
    if (mesh && interpolation == UsdGeomTokens->uniform) {
        const auto sizes = valueOr<VtIntArray>(valueAt(mesh.GetFaceVertexCountsAttr(), time), {});
        normals.values.clear();
        for (size_t face = 0; face < min(sizes.size(), authored.size()); ++face) {
            for (int corner = 0; corner < sizes[face] && normals.values.size() < normals.points.size(); ++corner)
                normals.values.push_back(std::as_const(authored)[face]);
        }
    }
    const auto isPoint = [&](int point) { return static_cast<size_t>(point) < pointCount; };
    const bool fits =
        normals.values.size() == normals.points.size() && std::ranges::all_of(std::as_const(normals.points), isPoint);
    return fits ? normals : Normals{};
}

bool blend(const UsdSkelSkinningQuery& skinning, const UsdSkelAnimQuery& animation, UsdTimeCode time,
           VtVec3fArray& points, Normals& normals) {
    VtFloatArray given;
    if (!skinning.HasBlendShapes() || !animation || !animation.ComputeBlendShapeWeights(&given, time)) return true;
    VtFloatArray weights = given;
    if (skinning.GetBlendShapeMapper() && !skinning.GetBlendShapeMapper()->Remap(given, &weights)) return false;
    const UsdSkelBlendShapeQuery shapes{UsdSkelBindingAPI(skinning.GetPrim())};
    VtFloatArray subWeights;
    VtUIntArray shapeIndices;
    VtUIntArray subIndices;
    if (!shapes.ComputeSubShapeWeights(weights, &subWeights, &shapeIndices, &subIndices)) return false;
    const std::vector<VtIntArray> moved = shapes.ComputeBlendShapePointIndices();
    const auto apply = [&](const std::vector<VtVec3fArray>& offsets, VtVec3fArray& values) {
        return shapes.ComputeDeformedPoints(subWeights, shapeIndices, subIndices, moved, offsets, values);
    };
    if (VtVec3fArray turns(points.size(), GfVec3f(0));
        !normals.values.empty() && apply(shapes.ComputeSubShapeNormalOffsets(), turns)) {
        for (size_t i = 0; i < normals.values.size(); ++i) normals.values[i] += turns[normals.points[i]];
    }
    return apply(shapes.ComputeSubShapePointOffsets(), points);
}

GfMatrix3d normalTransform(const GfMatrix4d& matrix) {
    return matrix.ExtractRotationMatrix().GetInverse().GetTranspose();
}

bool skinNormals(const UsdSkelSkinningQuery& skinning, const VtMatrix4dArray& joints, size_t pointCount,
                 UsdTimeCode time, Normals& normals) {
    VtMatrix4dArray ordered = joints;
    if (skinning.GetJointMapper() && !skinning.GetJointMapper()->RemapTransforms(joints, &ordered)) return false;
    std::vector<GfMatrix3d> turns(ordered.size());
    std::ranges::transform(std::as_const(ordered), turns.begin(), normalTransform);
    VtIntArray indices;
    VtFloatArray weights;
    return skinning.ComputeVaryingJointInfluences(pointCount, &indices, &weights, time) &&
           UsdSkelSkinFaceVaryingNormals(skinning.GetSkinningMethod(),
                                         normalTransform(skinning.GetGeomBindTransform(time)), turns, indices, weights,
                                         skinning.GetNumInfluencesPerComponent(), normals.points, normals.values);
}

}  // namespace

bool Deformer::deform(const UsdPrim& prim, UsdTimeCode time, RawPrimvars& primvars, Problems& problems) {
    const UsdGeomPointBased shape(prim);
    if (!shape) return false;
    // UsdSkel holds locks while it waits for its own tasks.
    if (tbb::this_task_arena::isolate([&] { return skin(prim, time, primvars, problems); })) return true;
    if (shape.GetVelocitiesAttr().GetNumTimeSamples() == 0) return false;
    time = motionTime(shape.GetPointsAttr(), time);
    if (VtVec3fArray points; shape.ComputePointsAtTime(&points, time, time))
        primvars[HdTokens->points] = {HdInterpolationVertex, VtValue::Take(points)};
    return true;
}

bool Deformer::skin(const UsdPrim& prim, UsdTimeCode time, RawPrimvars& primvars, Problems& problems) {
    const UsdSkelRoot root = UsdSkelRoot::Find(prim);
    const UsdSkelSkeleton skeleton = root ? UsdSkelBindingAPI(prim).GetInheritedSkeleton() : UsdSkelSkeleton();
    if (!skeleton) return false;
    {
        const std::scoped_lock lock(mutex_);
        if (populated_.insert(root.GetPath()).second)
            cache_.Populate(root, UsdTraverseInstanceProxies(UsdPrimIsActive));
    }
    const UsdSkelSkinningQuery skinning = cache_.GetSkinningQuery(prim);
    const UsdSkelSkeletonQuery pose = cache_.GetSkelQuery(skeleton);
    if (!skinning || !pose || !(skinning.HasJointInfluences() || skinning.HasBlendShapes())) return false;

    const UsdGeomPointBased shape(prim);
    auto points = valueOr<VtVec3fArray>(valueAt(shape.GetPointsAttr(), time), {});
    Normals normals = restNormals(shape, points.size(), time);
    bool isWhole = blend(skinning, pose.GetAnimQuery(), time, points, normals);
    if (VtMatrix4dArray joints; isWhole && skinning.HasJointInfluences()) {
        isWhole = pose.ComputeSkinningTransforms(&joints, time) &&
                  skinning.ComputeSkinnedPoints(joints, &points, time) &&
                  (normals.values.empty() || skinNormals(skinning, joints, points.size(), time, normals));
        // Skinning ends in the skeleton's space.
        UsdGeomXformCache transforms(time);
        const GfMatrix4d toPrim = transforms.GetLocalToWorldTransform(skeleton.GetPrim()) *
                                  transforms.GetLocalToWorldTransform(prim).GetInverse();
        const GfMatrix3d turn = normalTransform(toPrim);
        for (GfVec3f& point : points) point = GfVec3f(toPrim.TransformAffine(GfVec3d(point)));
        for (GfVec3f& normal : normals.values) normal = GfVec3f((GfVec3d(normal) * turn).GetNormalized());
    }
    if (!isWhole) {
        problems.emplace_back(
            "it is drawn at rest: its joints, weights or blend shapes do not fit its points or its skeleton");
        return true;
    }
    primvars[HdTokens->points] = {HdInterpolationVertex, VtValue::Take(points)};
    if (!normals.values.empty()) primvars[HdTokens->normals] = {normals.interpolation, VtValue::Take(normals.values)};
    return true;
}

}  // namespace rayloom::usd
