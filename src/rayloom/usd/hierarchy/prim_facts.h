#pragma once

#include "rayloom/usd/reader/point_instancer.h"

namespace rayloom::usd {

/// What one prim says about its own place and that of those below it, at one time. It is read once, however often the
/// prim is instanced.
struct PrimFacts {
    enum class Kind : uint8_t { Group, Shape, Light, Camera, Instancer, Material, Inert };

    PrimFacts(const UsdPrim& prim, UsdTimeCode time);

    Kind kind = Kind::Group;
    AffineD transform = AffineD::identity();
    bool resetsTransform = false;
    bool invisible = false;
    /// These are empty where the parent's count.
    TfToken purpose, renderVisibility, proxyVisibility, drawMode;
    /// Whether a draw mode replaces it.
    bool takesDrawMode = false;
    bool isSkelRoot = false;
    /// The constant primvars that it hands down. Null if it has none.
    std::shared_ptr<const RawPrimvars> primvars;
    /// For an instancer.
    std::unique_ptr<PointInstances> instances;
    /// For a material: the prims outside it that its network reaches.
    SdfPathVector upstream;

    /// Which of it may differ at another time.
    bool moves = false;
    bool placementVaries = false;
    bool dataVaries = false;
    Problems problems;
};

/// Whether a property says only where and whether a prim is drawn, or with which material.
bool isPlacementProperty(const TfToken& name);

}  // namespace rayloom::usd
