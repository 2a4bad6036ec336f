#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/pxOsd/tokens.h>

#include "rayloom/usd/tessellate/polygons.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {
namespace {

std::vector<TriangleSource> sortFaces(const MeshTopology& mesh, Problems& problems) {
    const HdMeshTopology& topology = mesh.faces;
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
    const auto hide = [](TriangleSource& source) { source.face = kNone; };
    uint32_t subset = 0;
    for (const FaceSubset& each : mesh.subsets) {
        ++subset;
        forEachFace(each.faces, format("subset '{}'", each.name.GetString()), [&](TriangleSource& source) {
            source.subset = subset;
            if (each.isHidden) hide(source);
        });
    }
    forEachFace(topology.GetHoleIndices(), "holeIndices", hide);
    forEachFace(topology.GetInvisibleFaces(), "a hidden subset", hide);
    return sources;
}

}  // namespace

void Polygons::check() const {
    if (points.empty()) throw Error("it has faces, but no points of type point3f[]");
    size_t total = 0;
    for (const int size : sizes) {
        if (size < 0) throw Error("faceVertexCounts has the count {}", size);
        total += size;
    }
    if (total != corners.size()) {
        throw Error("faceVertexCounts adds up to {}, but there are {} faceVertexIndices", total, corners.size());
    }
    for (const int point : corners) {
        if (static_cast<size_t>(point) >= points.size()) {
            throw Error("faceVertexIndices has the index {}, but there are {} points", point, points.size());
        }
    }
}

bool MeshTopology::subdivides() const {
    return !ignoresScheme && !isSampled && faces.GetScheme() != PxOsdOpenSubdivTokens->none;
}

Tessellation tessellate(const MeshTopology& mesh, const TessellationInput& input) {
    const HdMeshTopology& topology = mesh.faces;
    Polygons polygons{findPoints(input.primvars, input.problems), topology.GetFaceVertexCounts(),
                      topology.GetFaceVertexIndices()};
    if (polygons.sizes.empty()) return {};
    polygons.check();
    polygons.sources = sortFaces(mesh, input.problems);

    const ElementCounts counts{polygons.sizes.size(), polygons.points.size(), polygons.points.size(),
                               polygons.corners.size()};
    for (const TfToken& name : input.wanted) {
        if (name == HdTokens->normals) continue;
        if (std::optional<Primvar> primvar = input.find(name, counts)) polygons.primvars.push_back(*std::move(primvar));
    }

    const TfToken scheme = topology.GetScheme();
    bool refined = false;
    if (input.refineLevel > 0 && mesh.subdivides()) {
        const auto fault = faultIn([&] {
            polygons = input.subdivider.subdivide(polygons, topology.GetPxOsdMeshTopology(), input.refineLevel);
        });
        if (fault) input.problems.push_back(format("it is not subdivided: {}", *fault));
        refined = !fault;
    }

    std::optional<Primvar> normals = refined ? std::nullopt : input.find(HdTokens->normals, counts);
    const bool smooth = mesh.isSampled || (mesh.subdivides() && scheme != PxOsdOpenSubdivTokens->bilinear);
    const PxOsdSubdivTags& tags = topology.GetSubdivTags();
    if (normals) {
        polygons.primvars.push_back(*std::move(normals));
    } else if (smooth) {
        // Each level wears a crease down by one, and one that is worn away is shaded as the curve that it has become.
        const auto isSharp = [&](float sharpness) { return sharpness >= static_cast<float>(input.refineLevel); };
        const bool isCreased = std::ranges::any_of(tags.GetCreaseWeights(), isSharp) ||
                               std::ranges::any_of(tags.GetCornerWeights(), isSharp);
        addSmoothNormals(polygons, mesh.isSampled || (refined && isCreased));
    }
    return {triangulate(std::move(polygons), topology.GetOrientation() == HdTokens->leftHanded, refined)};
}

}  // namespace rayloom::usd
