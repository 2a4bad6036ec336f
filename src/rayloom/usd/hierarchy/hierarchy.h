#pragma once

#include "rayloom/usd/hierarchy/fact_table.h"
#include "rayloom/usd/reader/placement.h"

namespace rayloom::usd {

/// Walks a stage as UsdGeom defines it: into native instances, and through point instancers to their prototypes.
class Hierarchy {
public:
    /// What a walk finds. An owner is a prim outside all prototypes whose placements are worked out as a whole: a
    /// shape, a light or a camera, or an instance, an instancer or a draw mode with all that it holds.
    class Visitor {
    public:
        /// All that follows is this owner's.
        virtual void begin(const SdfPath& owner) = 0;
        /// The owner depends on all that is at or below this path.
        virtual void reads(const SdfPath& path) = 0;
        /// `variant` tells apart the placements of a prim that cannot share their data.
        virtual void place(const UsdPrim& source, const SdfPath& variant, const Placement& placement) = 0;
        virtual void standIn(const UsdPrim& model, const TfToken& drawMode, const Placement& placement) = 0;
        virtual void report(const SdfPath& path, const Problems& problems) = 0;

    protected:
        ~Visitor() = default;
    };

    /// Shapes whose render tag is not among `tags` are passed over.
    Hierarchy(UsdStageWeakPtr stage, const FactTable& facts, const SdfPathSet& cyclic, const TfTokenVector& tags,
              Visitor& visitor)
        : stage_(std::move(stage)), facts_(&facts), cyclic_(&cyclic), tags_(&tags), visitor_(&visitor) {}

    /// The owner that holds `path` in it, or else `path`.
    SdfPath rootFor(const SdfPath& path);
    /// `root` is one that `rootFor` gives, and need not be there.
    void walk(const SdfPath& root);

private:
    struct State {
        Placement placement;
        TfToken purpose, renderVisibility, proxyVisibility, drawMode;
        /// Unlike `placement.visible`, it leaves aside the visibility of a purpose.
        bool visible = true;
        bool inSkelRoot = false;
    };

    static State enter(State state, const PrimFacts& facts, const SdfPath& path);
    static bool isReplaced(const State& state, const PrimFacts& facts);
    const State& stateOf(const UsdPrim& prim);
    void visit(const UsdPrim& source, const SdfPath& path, const State& above, bool isOwned);
    void visitPrototypes(const UsdPrim& source, const State& state);
    SdfPath skinVariant(const SdfPath& path);

    UsdStageWeakPtr stage_;
    const FactTable* facts_;
    const SdfPathSet* cyclic_;
    const TfTokenVector* tags_;
    Visitor* visitor_;
    std::unordered_map<SdfPath, State, SdfPath::Hash> ancestors_;
};

}  // namespace rayloom::usd
