#pragma once

#include <pxr/imaging/hd/retainedSceneIndex.h>
#include <pxr/usdImaging/usdImaging/primAdapter.h>

#include "rayloom/usd/reader/source.h"

namespace rayloom::usd {

/// Makes Hydra's data for single prims of a stage, through UsdImaging's adapters. The data read the stage when asked.
class HydraPrims final : public UsdImagingDataSourceStageGlobals {
public:
    using Entries = HdRetainedSceneIndex::AddedPrimEntries;

    UsdTimeCode GetTime() const override { return time; }
    /// `PrimFacts` finds what varies, and Hydra's own flags miss some of it.
    void FlagAsTimeVarying(const SdfPath& /*path*/, const HdDataSourceLocator& /*locator*/) const override {}
    void FlagAsAssetPathDependent(const SdfPath& /*path*/) const override {}

    /// For a shape, a light, a camera or a material. Its type is empty if there is no adapter.
    HdSceneIndexPrim prim(const std::shared_ptr<Source>& source);
    /// The prims, all below `root`, that a draw mode puts in a model's place.
    Entries standIns(const UsdPrim& model, const TfToken& drawMode, const SdfPath& root,
                     const std::shared_ptr<Source>& source) const;

    UsdTimeCode time = UsdTimeCode::EarliestTime();

private:
    std::map<TfToken, UsdImagingPrimAdapterSharedPtr> adapters_;
};

}  // namespace rayloom::usd
