// Each kind of USD geometry as triangles. These throw where nothing can be drawn, and note lesser problems.
#pragma once

#include <pxr/imaging/hd/basisCurvesTopology.h>
#include <pxr/imaging/hd/meshTopology.h>

#include "rayloom/scene/geometry/mesh.h"
#include "rayloom/usd/tessellate/implicit.h"
#include "rayloom/usd/tessellate/subdivide.h"

namespace rayloom::usd {

struct TessellationInput {
    const RawPrimvars& primvars;
    /// Those that the prim's materials read.
    std::span<const TfToken> wanted;
    int refineLevel;
    Subdivider& subdivider;
    Problems& problems;

    std::optional<Primvar> find(const TfToken& name, const ElementCounts& counts) const {
        return findPrimvar(primvars, name, counts, problems);
    }
};

struct Tessellation {
    Mesh mesh;
    /// If set, the mesh is this one, which all prims of that form share.
    std::optional<ImplicitForm> shared;
    /// Where the mesh stands within the prim: once for most, and once for each point of a point cloud.
    std::vector<AffineD> copies{AffineD::identity()};
    /// With a value for each copy.
    std::vector<Primvar> copyPrimvars;
};

struct FaceSubset {
    TfToken name;
    VtIntArray faces;
    bool isHidden = false;
};

struct MeshTopology {
    HdMeshTopology faces;
    /// Subset 0 is the faces in none of these, which follow in order.
    std::vector<FaceSubset> subsets;
    /// Whether it is polygons whatever its scheme.
    bool ignoresScheme = false;
    /// Whether its points lie on a smooth surface already.
    bool isSampled = false;

    bool subdivides() const;
};
Tessellation tessellate(const MeshTopology& mesh, const TessellationInput& input);
Tessellation tessellate(const ImplicitShape& shape, const TessellationInput& input);
/// Tubes or, where normals are given, ribbons.
Tessellation tessellate(const HdBasisCurvesTopology& topology, const TessellationInput& input);

struct PointCloud {};
/// One sphere, with a copy at each point.
Tessellation tessellate(const PointCloud& topology, const TessellationInput& input);

struct Volume {};
inline Tessellation tessellate(const Volume& /*topology*/, const TessellationInput& /*input*/) {
    throw Error("volumes are not supported");
}

}  // namespace rayloom::usd
