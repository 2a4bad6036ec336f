#include "rayloom/usd/tessellate/subdivide.h"

#include <opensubdiv/far/primvarRefiner.h>
#include <pxr/imaging/pxOsd/refinerFactory.h>
#include <pxr/imaging/pxOsd/tokens.h>
#include <tbb/parallel_invoke.h>

namespace rayloom::usd {
namespace {

namespace Far = OpenSubdiv::Far;

/// Up to four floats, with the two methods by which OpenSubdiv blends them.
struct Blend {
    std::array<float, 4> at{};

    void Clear() { at = {}; }                               // NOLINT(readability-identifier-naming)
    void AddWithWeight(const Blend& other, float weight) {  // NOLINT(readability-identifier-naming)
        for (size_t i = 0; i < at.size(); ++i) at[i] += other.at[i] * weight;
    }
};

/// Gives the values on the limit surface. `channel` only matters to a face-varying primvar.
std::vector<Blend> refine(const Far::TopologyRefiner& refiner, std::vector<Blend> values, HdInterpolation interpolation,
                          int channel) {
    const Far::PrimvarRefiner blender(refiner);
    for (int level = 1; level <= refiner.GetMaxLevel(); ++level) {
        const Far::TopologyLevel& fine = refiner.GetLevel(level);
        std::vector<Blend> refined(interpolation == HdInterpolationFaceVarying ? fine.GetNumFVarValues(channel)
                                                                               : fine.GetNumVertices());
        if (interpolation == HdInterpolationFaceVarying) {
            blender.InterpolateFaceVarying(level, values, refined, channel);
        } else if (interpolation == HdInterpolationVarying) {
            blender.InterpolateVarying(level, values, refined);
        } else {
            blender.Interpolate(level, values, refined);
        }
        values = std::move(refined);
    }
    if (interpolation == HdInterpolationVarying || refiner.GetSchemeType() == OpenSubdiv::Sdc::SCHEME_BILINEAR)
        return values;
    std::vector<Blend> limit(values.size());
    if (interpolation == HdInterpolationFaceVarying) {
        blender.LimitFaceVarying(values, limit, channel);
    } else {
        blender.Limit(values, limit);
    }
    return limit;
}

Primvar refinePrimvar(const Far::TopologyRefiner& refiner, const Primvar& coarse, int channel) {
    std::vector<Blend> values(coarse.size());
    for (size_t i = 0; i < values.size(); ++i)
        std::copy_n(&coarse.values[i * coarse.components], coarse.components, values[i].at.begin());
    Primvar fine{coarse.name, coarse.interpolation, coarse.components};
    for (const Blend& value : refine(refiner, std::move(values), coarse.interpolation, channel)) {
        fine.values.insert(fine.values.end(), value.at.begin(), value.at.begin() + coarse.components);
    }
    const Far::TopologyLevel& last = refiner.GetLevel(refiner.GetMaxLevel());
    for (int face = 0; coarse.interpolation == HdInterpolationFaceVarying && face < last.GetNumFaces(); ++face) {
        for (const int index : last.GetFaceFVarValues(face, channel)) fine.indices.push_back(index);
    }
    return fine;
}

std::vector<Primvar> refinePrimvars(const Far::TopologyRefiner& refiner, const std::vector<Primvar>& coarse) {
    std::vector<Primvar> fine;
    int channel = 0;
    for (const Primvar& primvar : coarse) {
        const bool perFace =
            primvar.interpolation == HdInterpolationConstant || primvar.interpolation == HdInterpolationUniform;
        fine.push_back(perFace ? primvar : refinePrimvar(refiner, primvar, channel));
        channel += primvar.interpolation == HdInterpolationFaceVarying ? 1 : 0;
    }
    return fine;
}

std::vector<Vec3> refinePoints(const Far::TopologyRefiner& refiner, std::span<const Vec3> coarse) {
    std::vector<Blend> values(coarse.size());
    std::ranges::transform(coarse, values.begin(), [](Vec3 point) { return Blend{{point.x, point.y, point.z}}; });
    values = refine(refiner, std::move(values), HdInterpolationVertex, 0);
    std::vector<Vec3> fine(values.size());
    std::ranges::transform(values, fine.begin(),
                           [](const Blend& point) { return Vec3{point.at[0], point.at[1], point.at[2]}; });
    return fine;
}

std::vector<TriangleSource> refineSources(const Far::TopologyRefiner& refiner, std::vector<TriangleSource> sources) {
    for (int face = 0; face < refiner.GetLevel(0).GetNumFaces(); ++face) {
        if (refiner.GetLevel(0).IsFaceHole(face)) sources[face].face = kNone;
    }
    for (int level = 1; level <= refiner.GetMaxLevel(); ++level) {
        std::vector<TriangleSource> children(refiner.GetLevel(level).GetNumFaces());
        Far::PrimvarRefiner(refiner).InterpolateFaceUniform(level, sources, children);
        sources = std::move(children);
    }
    return sources;
}

void copyFaces(const Far::TopologyLevel& level, Polygons& to) {
    to.sizes.resize(level.GetNumFaces());
    to.corners.resize(level.GetNumFaceVertices());
    int* size = to.sizes.data();
    int* corner = to.corners.data();
    for (int face = 0; face < level.GetNumFaces(); ++face) {
        const Far::ConstIndexArray points = level.GetFaceVertices(face);
        *size++ = points.size();
        corner = std::copy(points.begin(), points.end(), corner);
    }
}

void check(const PxOsdMeshTopology& topology) {
    if (const PxOsdMeshTopologyValidation faults = topology.Validate(); !faults) throw Error(faults.begin()->message);
    if (topology.GetScheme() == PxOsdOpenSubdivTokens->loop &&
        std::ranges::any_of(topology.GetFaceVertexCounts(), [](int size) { return size != 3; }))
        throw Error("the loop scheme takes only triangles");
    const auto isNan = [](float value) { return std::isnan(value); };
    const PxOsdSubdivTags& tags = topology.GetSubdivTags();
    if (std::ranges::any_of(tags.GetCreaseWeights(), isNan) || std::ranges::any_of(tags.GetCornerWeights(), isNan))
        throw Error("a crease's or a corner's sharpness is not a number");
}

}  // namespace

Polygons Subdivider::subdivide(const Polygons& coarse, const PxOsdMeshTopology& topology, int levels) {
    if (const double faces = refinedFaces(coarse.corners.size(), levels); faces > kMostRefinedFaces) {
        throw Error(TfStringPrintf("level %d would give it %.0f faces, and the limit is %.0f", levels, faces,
                                   kMostRefinedFaces));
    }
    // Winding and holes are dealt with afterwards, in the same way as for a mesh that is not refined.
    const PxOsdMeshTopology plain(topology.GetScheme(), PxOsdOpenSubdivTokens->rightHanded, coarse.sizes,
                                  coarse.corners, topology.GetSubdivTags());
    std::vector<VtIntArray> channels;
    for (const Primvar& primvar : coarse.primvars) {
        if (primvar.interpolation == HdInterpolationFaceVarying) channels.push_back(primvar.indices);
    }
    if (!refiner_ || refiner_->GetMaxLevel() != levels || plain != topology_ || channels != channels_) {
        refiner_.reset();
        check(plain);
        const PxOsdTopologyRefinerSharedPtr fresh = PxOsdRefinerFactory::Create(plain, channels);
        if (!fresh) throw Error("OpenSubdiv does not accept its topology");
        Far::TopologyRefiner::UniformOptions options(levels);
        options.fullTopologyInLastLevel = true;  // The limit needs it.
        fresh->RefineUniform(options);
        refiner_ = fresh;
        topology_ = plain;
        channels_ = std::move(channels);
        ++refinementCount_;
    }
    const Far::TopologyRefiner* refiner = refiner_.get();

    Polygons fine;
    tbb::parallel_invoke([&] { fine.sources = refineSources(*refiner, coarse.sources); },
                         [&] { fine.points = refinePoints(*refiner, coarse.points); },
                         [&] { fine.primvars = refinePrimvars(*refiner, coarse.primvars); },
                         [&] { copyFaces(refiner->GetLevel(levels), fine); });
    return fine;
}

}  // namespace rayloom::usd
