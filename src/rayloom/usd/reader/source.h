// Hydra's prims leave out some of what a stage says, and get some of it wrong. Each one that comes from a stage
// therefore carries the way back to its own prim there.
#pragma once

#include <pxr/imaging/hd/dataSource.h>
#include <pxr/usd/usd/prim.h>
#include <pxr/usdImaging/usdImaging/dataSourceStageGlobals.h>

#include "rayloom/usd/reader/placement.h"

namespace rayloom::usd {

class Source final : public HdDataSourceBase {
public:
    Source(UsdPrim from, const UsdImagingDataSourceStageGlobals& globals) : prim(std::move(from)), globals_(&globals) {}

    /// Null for a prim that has none.
    static std::shared_ptr<const Source> of(const HdContainerDataSourceHandle& data);
    /// To be overlaid on a prim's data.
    static HdContainerDataSourceHandle container(const std::shared_ptr<Source>& source);

    UsdTimeCode time() const { return globals_->GetTime(); }
    /// Has a host sync the prim at each new time.
    void followTime() const;

    /// In its prototype, if it is instanced. Invalid for what a draw mode puts in a model's place.
    UsdPrim prim;
    /// `StageScene` gives these. In a host they come from Hydra's instancers.
    std::optional<std::vector<Placement>> placements;

private:
    const UsdImagingDataSourceStageGlobals* globals_;
};

/// The prim that holds an instance proxy's data, or any other prim itself.
inline UsdPrim sourceOf(const UsdPrim& prim) {
    return prim && prim.IsInstanceProxy() ? prim.GetPrimInPrototype() : prim;
}

}  // namespace rayloom::usd
