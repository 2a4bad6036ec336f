#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/pxOsd/tokens.h>

#include "rayloom/usd/tessellate/polygons.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {
namespace {

void checkIndices(const Polygons& polygons) {
    if (polygons.points.empty()) throw Error("it has faces, but no points of type point3f[]");
    size_t total = 0;
    for (const int size : polygons.sizes) {
        if (size < 0) throw Error("faceVertexCounts has the count {}", size);
        total += size;
    }
    if (total != polygons.corners.size()) {
        throw Error("faceVertexCounts adds up to {}, but there are {} faceVertexIndices", total,
                    polygons.corners.size());
    }
    for (const int point : polygons.corners) {
        if (static_cast<size_t>(point) >= polygons.points.size()) {
            throw Error("faceVertexIndices has the index {}, but there are {} points", point, polygons.points.size());
        }
    }
}

std::vector<TriangleSource> sortFaces(const HdMeshTopology& topology, Problems& problems) {
    std::vector<TriangleSource> sources(topology.GetFaceVertexCounts().size());
    for (uint32_t face = 0; face < sources.size(); ++face) sources[face].face = face;
    const auto forEachFace = [&](const VtIntArray& faces, const std::string& list, const auto& mark) {
        bool strays = false;
        for (const int face : faces) {
            const bool exists = static_cast<size_t>(face) < sources.size();
            if (exists) mark(sources[face]);
            strays |= !exists;
        }
        if (strays) problems.push_back(format("{} names faces that it does not have", list));
    };
    uint32_t subset = 0;
    for (const HdGeomSubset& each : topology.GetGeomSubsets()) {
        ++subset;
        if (!each.materialId.IsEmpty())
            forEachFace(each.indices, "subset " + each.id.GetName(),
                        [&](TriangleSource& source) { source.subset = subset; });
    }
    const auto hide = [](TriangleSource& source) { source.face = kNone; };
    forEachFace(topology.GetHoleIndices(), "holeIndices", hide);
    forEachFace(topology.GetInvisibleFaces(), "a hidden subset", hide);
    return sources;
}

}  // namespace

Tessellation tessellate(const HdMeshTopology& topology, const TessellationInput& input) {
    Polygons polygons{findPoints(input.primvars, input.problems), topology.GetFaceVertexCounts(),
                      topology.GetFaceVertexIndices()};
    if (polygons.sizes.empty()) return {};
    checkIndices(polygons);
    polygons.sources = sortFaces(topology, input.problems);

    const ElementCounts counts{polygons.sizes.size(), polygons.points.size(), polygons.points.size(),
                               polygons.corners.size()};
    for (const TfToken& name : input.wanted) {
        if (name == HdTokens->normals) continue;
        if (std::optional<Primvar> primvar = input.find(name, counts)) polygons.primvars.push_back(*std::move(primvar));
    }

    const TfToken scheme = topology.GetScheme();
    bool refined = false;
    if (input.refineLevel > 0 && scheme != PxOsdOpenSubdivTokens->none) {
        const auto fault =
            faultIn([&] { polygons = subdivide(polygons, topology.GetPxOsdMeshTopology(), input.refineLevel); });
        if (fault) input.problems.push_back(format("it is not subdivided: {}", *fault));
        refined = !fault;
    }

    // Exporters leave the scheme at its default and write the normals that they mean, so those count until the mesh is
    // refined.
    std::optional<Primvar> normals = refined ? std::nullopt : input.find(HdTokens->normals, counts);
    const bool smooth = scheme != PxOsdOpenSubdivTokens->none && scheme != PxOsdOpenSubdivTokens->bilinear;
    const PxOsdSubdivTags& tags = topology.GetSubdivTags();
    if (normals) {
        polygons.primvars.push_back(*std::move(normals));
    } else if (smooth) {
        // Each level wears a crease down by one, and one that is worn away is shaded as the curve that it has become.
        const auto isSharp = [&](float sharpness) { return sharpness >= static_cast<float>(input.refineLevel); };
        addSmoothNormals(polygons, refined && (std::ranges::any_of(tags.GetCreaseWeights(), isSharp) ||
                                               std::ranges::any_of(tags.GetCornerWeights(), isSharp)));
    }
    return {triangulate(std::move(polygons), topology.GetOrientation() == HdTokens->leftHanded)};
}

}  // namespace rayloom::usd
