#pragma once

#include <pxr/usd/sdf/pathTable.h>

#include "rayloom/usd/hierarchy/prim_facts.h"
#include "rayloom/usd/reader/stage_edits.h"

namespace rayloom::usd {

/// Keeps the facts of a stage's prims, those of prototypes too, up to date with its edits and the time.
class FactTable {
public:
    /// What an update has read again.
    struct Changes {
        /// Each with all below it.
        SdfPathVector resynced;
        /// Single prims, and whether more than their placement has changed.
        std::map<SdfPath, bool> touched;
        /// Those under `resynced`.
        std::vector<UsdPrim> materials;
    };

    explicit FactTable(const UsdStageWeakPtr& stage) : stage_(stage), edits_(stage) {}

    /// The first reads the whole stage.
    Changes update(UsdTimeCode time);
    /// Has the next update start over.
    void forget() { isStale_ = true; }

    /// For an active prim that is no instance proxy.
    const PrimFacts& of(const UsdPrim& prim) const { return *facts_.find(prim.GetPath())->second; }
    /// Whether any prim may move or deform.
    bool hasMotion() const;

private:
    void read(const std::vector<UsdPrim>& prims);
    void resync(const SdfPath& root, std::vector<UsdPrim>& toRead);
    void touch(const SdfPath& path, bool hasNewData, Changes& changes) const;
    const PrimFacts* find(const SdfPath& path) const;

    UsdStageWeakPtr stage_;
    StageEdits edits_;
    UsdTimeCode time_;
    bool isStale_ = true;
    SdfPathTable<std::shared_ptr<const PrimFacts>> facts_;
    SdfPathSet prototypes_, varying_;
    /// By shader, the materials and lights that reach it from elsewhere.
    std::map<SdfPath, SdfPathSet> downstream_;
};

}  // namespace rayloom::usd
