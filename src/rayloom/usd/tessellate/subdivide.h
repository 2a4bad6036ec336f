#pragma once

#include <pxr/imaging/pxOsd/refinerFactory.h>

#include "rayloom/usd/tessellate/polygons.h"

namespace rayloom::usd {

inline constexpr double kMostRefinedFaces = 50e6;
inline double refinedFaces(size_t corners, int levels) {
    return levels > 0 ? static_cast<double>(corners) * std::pow(4.0, levels - 1) : 0;
}

/// Keeps the last topology that it refined, so that a mesh that deforms pays only for its points and primvars.
class Subdivider {
public:
    /// Refines uniformly, by the scheme and tags of `topology`, and moves the points to the limit surface. Throws if
    /// OpenSubdiv refuses, or past the limit on size.
    Polygons subdivide(const Polygons& coarse, const PxOsdMeshTopology& topology, int levels);
    void forget() { refiner_.reset(); }
    /// How often it has refined a topology.
    uint32_t refinementCount() const { return refinementCount_; }

private:
    PxOsdMeshTopology topology_;
    /// The indices of the face-varying primvars.
    std::vector<VtIntArray> channels_;
    PxOsdTopologyRefinerSharedPtr refiner_;
    uint32_t refinementCount_ = 0;
};

/// About how far a cage's faces, with their corners on the limit surface, stray from it. Each level leaves a quarter.
double facetError(const Polygons& cage, const PxOsdMeshTopology& topology);

}  // namespace rayloom::usd
