#pragma once

#include <pxr/base/tf/smallVector.h>
#include <pxr/imaging/hd/rprim.h>

#include "rayloom/scene/scene_store.h"
#include "rayloom/usd/session/budget.h"
#include "rayloom/usd/session/refinement.h"

namespace rayloom::usd {

class Session;
class BindingResolver;
struct StaleBindings;

/// A drawable prim's way into the scene: one mesh, and a material binding and objects for each placement. Hydra's
/// parallel sync and `gather` only read. The session then takes all dirty shapes through the steps of a commit in the
/// order of their paths, so that ids repeat.
class Shape {
public:
    static constexpr uint32_t kGeometry = 1;
    static constexpr uint32_t kLook = 2;
    static constexpr uint32_t kPlacement = 4;
    static constexpr uint32_t kEverything = kGeometry | kLook | kPlacement;

    Shape(Session& session, const HdRprim& prim) : session_(&session), prim_(&prim), id_(prim.GetId()) {}

    // From Hydra.
    void setData(ShapeData data);
    void setPlacements(std::span<const Placement> placements);
    /// For a prim that comes from no stage. There is a material for the prim, and one for each subset.
    void setHydraLook(SdfPathVector materials, VtArray<TfToken> categories);
    void markDirty(uint32_t what);

    // From the stage.
    void forgetBindings(const StaleBindings& stale);
    void forgetLinks();
    void forgetRefinement();
    /// Can run on all shapes at once. `bindings` is null if there is no stage.
    void gather(BindingResolver* bindings);

    // The steps of a commit.
    void approach(const Viewpoint& viewpoint);
    /// How many faces its own level of subdivision gives it, with that many levels taken off.
    double automaticFaces(int coarsening) const;
    void chooseLevel();
    /// Says which materials it needs.
    void chooseMaterials();
    Demand demand() const;
    /// The heavy work, which does not touch the scene and can run on all shapes at once.
    void prepare();
    void apply(SceneStore& scene);

    /// Takes all that it has put into the scene out again.
    void withdraw();
    /// The same, and gives up its object ids.
    void retire();
    /// For a change of which prims the pass draws.
    void refilter();

    /// That of its first placement, and then its path in Hydra.
    std::pair<SdfPath, SdfPath> sortKey() const {
        return {placed_.empty() ? id_ : placed_.front().placement.path, id_};
    }
    bool isSubdivisionSurface() const { return data_.cage() != nullptr; }
    /// Whether any placement, hidden or not, has one of these materials.
    bool isBoundToAny(const SdfPathSet& materials) const;
    uint32_t refinementCount() const { return subdivider_.refinementCount(); }

    /// The level that a host's complexity asks for.
    int hostLevel = 0;
    /// Whether Hydra has removed its prim.
    bool isRetired = false;

private:
    using MaterialPaths = TfSmallVector<SdfPath, 1>;

    struct Placed {
        Placement placement;
        /// As bound, by subset.
        MaterialPaths materials;
        std::vector<LinkGroup> links;
        /// Its object id in pictures.
        uint32_t number = kNone;
        uint32_t firstInstance = 0;
        uint32_t dirty = kLook | kPlacement;
        bool knowsMaterials = false;
        bool knowsLinks = false;
        bool hasFragileBinding = false;
        bool shown = false;

        // From `prepare` to `apply`.
        /// Of `AffineD`, in bytes so that they start uninitialised.
        HostBytes transforms;
        std::vector<Attribute> attributes;
        Problems problems;

        BindingId binding = BindingId::None;
        std::vector<ObjectId> objects;
    };

    bool shouldShow(const Placed& placed) const;
    std::vector<const Placement*> placements() const;
    void resolveMaterials(Placed& placed, BindingResolver* bindings) const;
    SdfPath drawnMaterial(const Placed& placed, const SdfPath& bound) const;
    RawPrimvars primvarsToDraw();
    void prepareGeometry();
    void preparePlaced(Placed& placed) const;
    void applyGeometry(Geometry& geometry);
    void applyBinding(Placed& placed, SceneStore& scene) const;
    void applyObjects(Placed& placed, SceneStore& scene) const;
    void withdraw(Placed& placed);
    void releaseMesh(Geometry& geometry, MeshId mesh, const std::optional<ImplicitForm>& form);
    void releaseMaterials();

    Session* session_;
    /// Not to be used once Hydra has finalized it.
    const HdRprim* prim_;
    SdfPath id_;
    uint32_t dirty_ = 0;
    /// Whether any placement is.
    bool shown_ = false;

    ShapeData data_;
    bool dataIsComplete_ = true;
    SdfPathVector hydraMaterials_;
    VtArray<TfToken> categories_;
    std::vector<Placed> placed_;
    /// Those that are gone, until the next commit.
    std::vector<Placed> dropped_;

    Refinement refinement_;
    bool isMeasured_ = false;
    int level_ = 0;
    Subdivider subdivider_;

    SdfPathVector usedMaterials_;
    /// What they read, and which of that places textures.
    TfTokenVector wantedPrimvars_, coordinates_;

    Tessellation tessellation_;
    Problems problems_;
    MeshId mesh_ = MeshId::None;
    /// Set if the mesh is a shared one.
    std::optional<ImplicitForm> form_;
};

}  // namespace rayloom::usd
