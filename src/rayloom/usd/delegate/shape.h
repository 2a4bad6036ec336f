#pragma once

#include <pxr/imaging/hd/rprim.h>

#include <variant>

#include "rayloom/scene/scene_store.h"
#include "rayloom/usd/delegate/budget.h"
#include "rayloom/usd/delegate/instancer.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {

class Session;

/// A drawable prim's way into the scene. Hydra's parallel sync only gathers its data. The session then
/// takes all dirty shapes through the three steps below in the order of their paths, so that ids repeat.
class Shape {
public:
    using Topology = std::variant<HdMeshTopology, HdBasisCurvesTopology, PointCloud, Volume>;

    static constexpr uint32_t kGeometry = 1;
    static constexpr uint32_t kLook = 2;
    static constexpr uint32_t kPlacement = 4;
    static constexpr uint32_t kEverything = kGeometry | kLook | kPlacement;

    Shape(Session& session, const HdRprim& prim) : session_(&session), prim_(&prim) {}

    /// `topology` is set if it has changed.
    void sync(HdSceneDelegate& delegate, HdDirtyBits bits, std::optional<Topology> topology);
    void markDirty(uint32_t what);

    /// Says which materials it needs. Not thread-safe.
    void chooseMaterials();
    /// As of `chooseMaterials`.
    Demand demand() const;
    /// The heavy work, which does not touch the scene.
    void prepare();
    /// Not thread-safe.
    void apply(SceneStore& scene);

    /// Takes all that it has put into the scene out again.
    void withdraw();

    const HdRprim& prim() const { return *prim_; }
    /// Its place in `Session::numberedPrims`; `kNone` until its first commit.
    uint32_t number() const { return number_; }
    /// Whether the last commit drew it, and whether the next one would.
    bool isShown() const { return shown_; }
    bool shouldShow() const;

private:
    int refineLevel() const;
    void prepareGeometry();
    void preparePlacement();
    void applyGeometry(Geometry& geometry);
    void applyLook(SceneStore& scene);
    void applyPlacement(SceneStore& scene);
    void releaseMaterials();

    Session* session_;
    const HdRprim* prim_;
    uint32_t number_ = kNone;
    uint32_t dirty_ = 0;
    bool shown_ = false;

    // What Hydra said.
    Topology topology_;
    RawPrimvars primvars_;
    Instances instances_;
    AffineD transform_ = AffineD::identity();
    VtArray<TfToken> categories_;
    int refineLevel_ = 0;
    bool doubleSided_ = false;

    /// By subset.
    SdfPathVector materials_;
    /// Those, and any that they stand in for.
    SdfPathVector usedMaterials_;
    TfTokenVector wantedPrimvars_;

    // From `prepare` to `apply`.
    Tessellation tessellation_;
    Buffer<AffineD> objectTransforms_;
    std::vector<Attribute> objectAttributes_;
    Problems problems_;

    MeshId mesh_ = MeshId::None;
    BindingId binding_ = BindingId::None;
    std::vector<ObjectId> objects_;
};

}  // namespace rayloom::usd
