#pragma once

#include <unordered_set>

#include "rayloom/usd/hierarchy/hierarchy.h"
#include "rayloom/usd/hierarchy/hydra_prims.h"

namespace rayloom::usd {

/// A stage as a Hydra scene: one prim for each shape, light, camera and material of the stage or of a prototype, with
/// its placements in its `Source`. UsdImaging's own instancing would copy each prototype for each context that it is
/// used in, which takes more than linear time, and it disagrees with UsdGeom on transform resets and velocities.
class StageScene final : Hierarchy::Visitor {
public:
    using Report = std::function<void(const SdfPath&, const Problems&)>;

    /// Shapes whose render tag is not among `tags` are left out.
    StageScene(const UsdStageWeakPtr& stage, TfTokenVector tags, Report report);
    virtual ~StageScene() = default;

    HdSceneIndexBaseRefPtr index() const { return index_; }
    /// Reads what the stage's edits or a new time have changed, and tells Hydra. Throws past a limit.
    void update(UsdTimeCode time);

    /// In the stage's order, but with instanced ones last.
    const SdfPathVector& cameras() const { return cameras_; }
    /// The path in Hydra of one of them.
    static SdfPath cameraId(const SdfPath& camera);
    bool hasMotion() const { return facts_.hasMotion(); }

private:
    /// One or, for a draw mode, a few prims in Hydra.
    struct Drawable {
        UsdPrim prim;
        SdfPath path, variant;
        TfToken drawMode;
        std::shared_ptr<Source> source;
        /// Of each of the source's placements, which are in this order.
        SdfPathVector owners;
        /// Where it is in Hydra, and the prims there that have placements. Empty until it is added.
        SdfPath id;
        SdfPathVector placedIds;
        bool isNew = true;
        bool hasNewData = false;
    };
    struct Owner {
        std::vector<Drawable*> drawables;
        SdfPathVector reads;
    };

    void begin(const SdfPath& owner) override;
    void reads(const SdfPath& path) override;
    void place(const UsdPrim& source, const SdfPath& variant, const Placement& placement) override;
    void standIn(const UsdPrim& model, const TfToken& drawMode, const Placement& placement) override;
    void report(const SdfPath& path, const Problems& problems) override;

    SdfPathVector staleRoots(const FactTable::Changes& changes, Hierarchy& hierarchy) const;
    void forgetOwners(const SdfPathVector& roots);
    void markChanged(const FactTable::Changes& changes);
    Drawable& add(const UsdPrim& source, const SdfPath& variant, const Placement& placement);
    void publish(const FactTable::Changes& changes);
    void addToHydra(Drawable& drawable, HydraPrims::Entries& added);
    void prune(SdfPathVector gone);
    void sortCameras();

    UsdStageWeakPtr stage_;
    TfTokenVector tags_;
    Report report_;
    FactTable facts_;
    HydraPrims prims_;
    HdRetainedSceneIndexRefPtr index_ = HdRetainedSceneIndex::New();

    /// By source prim and variant.
    std::map<SdfPath, std::map<SdfPath, Drawable>> drawables_;
    std::map<SdfPath, Owner> owners_;
    /// By what they read.
    std::map<SdfPath, std::unordered_set<SdfPath, SdfPath::Hash>> readers_;
    SdfPathSet cyclic_, materials_, cameraSet_;
    /// Every path that was added to Hydra, and has not been removed.
    SdfPathSet ids_;
    SdfPathVector cameras_;
    uint64_t variantCount_ = 0;

    // Within an update.
    std::pair<const SdfPath, Owner>* owner_ = nullptr;
    std::unordered_set<Drawable*> changed_;
};

}  // namespace rayloom::usd
