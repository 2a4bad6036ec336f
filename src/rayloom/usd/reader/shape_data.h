#pragma once

#include <variant>

#include "rayloom/usd/assets/color_space.h"
#include "rayloom/usd/reader/deformer.h"
#include "rayloom/usd/reader/source.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {

/// What a shape is in its own space, at one time: what Hydra says, with what only its stage can add.
struct ShapeData {
    using Topology = std::variant<MeshTopology, HdBasisCurvesTopology, PointCloud, ImplicitShape, Volume>;

    Topology topology;
    RawPrimvars primvars;
    /// Null for a prim that comes from no stage.
    std::shared_ptr<const Source> source;
    /// Whether these may differ at another time.
    bool deforms = false;
    bool topologyVaries = false;

    bool hasPrim() const { return source && source->prim; }
    /// Null unless it is a subdivision surface.
    const MeshTopology* cage() const {
        const auto* mesh = std::get_if<MeshTopology>(&topology);
        return mesh != nullptr && mesh->subdivides() ? mesh : nullptr;
    }

    /// Adds subsets, skinning, velocities, colour spaces and NURBS. `path` is one at which the prim is placed.
    void completeFromStage(const SdfPath& path, Deformer& deformer, Problems& problems);
};

/// A colour in the rendering colour space, or any other primvar as it is.
RawPrimvar converted(const RawPrimvar& primvar, const ColorConverter& converter, Problems& problems);

/// The one that can stand in for texture coordinates that are missing. Empty if there is none, or more than one.
TfToken onlyCoordinates(const RawPrimvars& primvars);

}  // namespace rayloom::usd
