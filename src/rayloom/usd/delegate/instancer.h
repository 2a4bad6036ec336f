// Placements in a host, from Hydra's instancers.
#pragma once

#include <pxr/imaging/hd/instancer.h>

#include "rayloom/usd/reader/source.h"

namespace rayloom::usd {

class InstancerPrim final : public HdInstancer {
public:
    using HdInstancer::HdInstancer;

    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* dirtyBits) override;
    const std::shared_ptr<const RawPrimvars>& primvars() const { return primvars_; }

private:
    std::shared_ptr<const RawPrimvars> primvars_ = std::make_shared<RawPrimvars>();
};

/// A prim's data in the scene index that the delegate reads. It may be null.
HdContainerDataSourceHandle dataOf(HdSceneDelegate& delegate, const SdfPath& id);

/// One for each of the prim's paths on the stage, in the order of Hydra's instance ids. `own` is its placement before
/// any instancing, but for the path.
std::vector<Placement> readPlacements(HdSceneDelegate& delegate, const SdfPath& id, const SdfPath& instancer,
                                      Placement own);

}  // namespace rayloom::usd
