#include "rayloom/usd/session/refinement.h"

#include <pxr/imaging/hd/tokens.h>
#include <pxr/usd/usdGeom/mesh.h>
#include <pxr/usd/usdGeom/xformCache.h>

#include "rayloom/usd/reader/attributes.h"
#include "rayloom/usd/session/options.h"

namespace rayloom::usd {
namespace {

/// The most that a facet strays: in pixels, and as shares of the mesh's size with a camera and with none.
constexpr double kPixelError = 0.5;
constexpr double kCoarsestError = 5e-3;
constexpr double kBlindError = 1e-3;

std::vector<std::vector<Vec3>> posesOf(const ShapeData& data, const SdfPath& path, Deformer& deformer) {
    constexpr size_t kMostPoses = 6;
    Problems ignored;
    if (!data.deforms || data.topologyVaries) return {findPoints(data.primvars, ignored)};
    const UsdGeomMesh mesh(data.source->prim.GetStage()->GetPrimAtPath(path));
    if (!mesh) return {findPoints(data.primvars, ignored)};
    std::vector<double> samples;
    mesh.GetPointsAttr().GetTimeSamples(&samples);
    std::vector<std::vector<Vec3>> poses;
    for (const UsdTimeCode time : timesToSample(mesh.GetPrim().GetStage(), samples, kMostPoses)) {
        RawPrimvars primvars{{HdTokens->points, {HdInterpolationVertex, valueAt(mesh.GetPointsAttr(), time)}}};
        deformer.deform(mesh.GetPrim(), time, primvars, ignored);
        poses.push_back(findPoints(primvars, ignored));
    }
    return poses;
}

}  // namespace

Viewpoint Viewpoint::of(const GfMatrix4d& viewToWorld, const GfMatrix4d& projection, GfVec2d size) {
    const double width = min(2 / std::fabs(projection[0][0] * size[0]), 2 / std::fabs(projection[1][1] * size[1]));
    const AffineD pose = toAffine(viewToWorld);
    const bool isOrthographic = projection[2][3] == 0;
    return {pose.origin(), isOrthographic ? width * length(pose.column(0)) : 0, isOrthographic ? 0 : width,
            max(size[0], size[1])};
}

std::vector<UsdTimeCode> timesToSample(const UsdStageWeakPtr& stage, const std::vector<double>& samples, size_t most) {
    const bool hasRange = stage->HasAuthoredTimeCodeRange();
    const double start = stage->GetStartTimeCode();
    const double span = std::fabs(stage->GetEndTimeCode() - start);
    const size_t count = hasRange ? static_cast<size_t>(min<double>(most, span + 1)) : min(most, samples.size());
    if (count == 0) return {UsdTimeCode::EarliestTime()};
    std::vector<UsdTimeCode> times;
    for (size_t i = 0; i < count; ++i) {
        const double along = static_cast<double>(i) / static_cast<double>(max<size_t>(1, count - 1));
        times.emplace_back(hasRange ? start + along * (stage->GetEndTimeCode() - start)
                                    : samples[static_cast<size_t>(along * static_cast<double>(samples.size() - 1))]);
    }
    return times;
}

double Refinement::toleranceFrom(const AffineD& toWorld, const Viewpoint& viewpoint) const {
    // A camera within a mesh's bounds is seldom right at its surface.
    constexpr double kNearest = 0.1;
    const double scale = max(max(length(toWorld.column(0)), length(toWorld.column(1))), length(toWorld.column(2)));
    const double radius = scale * length(bounds_.extent()) / 2;
    const double distance =
        max(kNearest * radius, length(toWorld.point(bounds_.center().as<double>()) - viewpoint.eye) - radius);
    const double tolerance = kPixelError * (viewpoint.pixel + viewpoint.pixelGrowth * distance) / scale;
    return tolerance > 0 ? tolerance : kInfinity;
}

double Refinement::toleranceFrom(std::span<const Placement* const> placements, std::span<const Viewpoint> viewpoints,
                                 size_t mostPairs) const {
    double least = kInfinity;
    for (const Placement* placement : placements) {
        Problems ignored;
        if (Instances(*placement).total() > Instances::kMostInstances) continue;
        const Instances::Transforms transforms = Instances(*placement).transforms(ignored);
        const size_t stride = 1 + transforms.size() * viewpoints.size() * placements.size() / mostPairs;
        for (size_t i = 0; i < transforms.size(); i += stride) {
            const AffineD transform = transforms[i];
            for (const Viewpoint& viewpoint : viewpoints) least = min(least, toleranceFrom(transform, viewpoint));
        }
    }
    return least;
}

void Refinement::tighten(double tolerance) {
    // Unrefined, the points are not on the limit surface either.
    constexpr double kCageLoss = 2.5;
    if (!(kCageLoss * error_ > tolerance)) return;
    const double needed = std::ceil(std::log2(error_ / tolerance) / 2);
    level_ = max(level_, static_cast<int>(clamp<double>(needed, 1, Options::kMostRefineLevel)));
}

void Refinement::measure(const ShapeData& data, std::span<const Placement* const> placements, const CameraPath& path,
                         Deformer& deformer) {
    if (data.topologyVaries) forget();
    if (placements.empty() || (std::exchange(isMeasured_, true) && data.deforms)) return;
    const HdMeshTopology& topology = std::get<MeshTopology>(data.topology).faces;
    for (std::vector<Vec3>& points : posesOf(data, placements.front()->path, deformer)) {
        const Polygons cage{std::move(points), topology.GetFaceVertexCounts(), topology.GetFaceVertexIndices()};
        if (faultIn([&] { cage.check(); })) continue;
        const Box bounds = Mesh{.points = cage.points}.bounds();
        bounds_.grow(bounds);
        if (maxComponent(bounds.extent()) > 0) size_ = min<double>(size_, maxComponent(bounds.extent()));
        error_ = max(error_, facetError(cage, topology.GetPxOsdMeshTopology()));
    }
    tighten(size_ * (path.empty() ? kBlindError : kCoarsestError));
    if (path.empty() || error_ == 0) return;

    std::vector<const Placement*> still;
    std::vector<UsdPrim> moving;
    for (const Placement* placement : placements) {
        constexpr size_t kMostFollowed = 16;
        if (!placement->moves) {
            still.push_back(placement);
        } else if (!placement->instancer && moving.size() < kMostFollowed && data.hasPrim()) {
            moving.push_back(data.source->prim.GetStage()->GetPrimAtPath(placement->path));
        } else {
            // As if it filled the picture.
            tighten(kPixelError * size_ / path.front().second.pixels);
        }
    }
    std::vector<Viewpoint> viewpoints;
    for (const auto& [time, viewpoint] : path) {
        if (viewpoints.empty() || viewpoints.back() != viewpoint) viewpoints.push_back(viewpoint);
        UsdGeomXformCache transforms(time);
        for (const UsdPrim& prim : moving)
            tighten(toleranceFrom(toAffine(transforms.GetLocalToWorldTransform(prim)), viewpoint));
    }
    if (path.size() == 1 && !moving.empty()) tighten(kPixelError * size_ / path.front().second.pixels);
    tighten(toleranceFrom(still, viewpoints, size_t{1} << 24));
}

void Refinement::approach(std::span<const Placement* const> placements, const Viewpoint& viewpoint) {
    if (error_ > 0) tighten(toleranceFrom(placements, {&viewpoint, 1}, size_t{1} << 14));
}

}  // namespace rayloom::usd
