#pragma once

#include <pxr/base/tf/weakBase.h>
#include <pxr/usd/usd/notice.h>

#include <atomic>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Notes that a stage has been edited, from whichever thread.
class StageWatch final : public TfWeakBase {
public:
    explicit StageWatch(const UsdStageWeakPtr& stage)
        : key_(TfNotice::Register(TfCreateWeakPtr(this), &StageWatch::note, stage)) {}
    StageWatch(const StageWatch&) = delete;
    StageWatch& operator=(const StageWatch&) = delete;
    ~StageWatch() { TfNotice::RevokeAndWait(key_); }

    std::atomic<bool> edited = true;
    /// Prims may have come or gone.
    std::atomic<bool> restructured = true;

private:
    void note(const UsdNotice::ObjectsChanged& notice) {
        edited = true;
        for (const SdfPath& path : notice.GetResyncedPaths()) restructured = restructured || !path.IsPropertyPath();
    }

    TfNotice::Key key_;
};

}  // namespace rayloom::usd
