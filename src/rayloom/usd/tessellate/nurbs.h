// NURBS as polylines and quads, which the other tessellators take from there.
#pragma once

#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {

/// One direction of a patch, or one curve.
struct NurbsBasis {
    int count, order;
    std::span<const double> knots;
    /// The part of the knots' range that is drawn. An empty one is all of it.
    GfVec2d range{0};
};

// Both replace `primvars` by their values at the samples. `weights` are by control point, or empty. They throw, and
// change nothing, if the arrays do not fit each other.
HdBasisCurvesTopology sampleNurbsCurves(std::span<const NurbsBasis> curves, std::span<const double> weights,
                                        RawPrimvars& primvars, Problems& problems);
HdMeshTopology sampleNurbsPatch(const NurbsBasis& u, const NurbsBasis& v, std::span<const double> weights,
                                const TfToken& orientation, RawPrimvars& primvars, Problems& problems);

}  // namespace rayloom::usd
