#pragma once

#include <pxr/base/tf/weakBase.h>
#include <pxr/usd/usd/notice.h>

#include <mutex>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Collects what is edited on a stage, from whichever thread.
class StageEdits final : public TfWeakBase {
public:
    struct Paths {
        /// Prims that have come, gone or changed in any way, with all below them.
        SdfPathSet resynced;
        /// Properties, and prims whose metadata alone have changed.
        SdfPathSet changed;
    };

    explicit StageEdits(const UsdStageWeakPtr& stage)
        : key_(TfNotice::Register(TfCreateWeakPtr(this), &StageEdits::note, stage)) {}
    StageEdits(const StageEdits&) = delete;
    StageEdits& operator=(const StageEdits&) = delete;
    ~StageEdits() { TfNotice::RevokeAndWait(key_); }

    /// Those since the last call.
    Paths take() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(paths_, {});
    }

private:
    void note(const UsdNotice::ObjectsChanged& notice) {
        const std::scoped_lock lock(mutex_);
        for (const SdfPath& path : notice.GetResyncedPaths())
            (path.IsAbsoluteRootOrPrimPath() ? paths_.resynced : paths_.changed).insert(path);
        for (const SdfPath& path : notice.GetResolvedAssetPathsResyncedPaths())
            paths_.resynced.insert(path.GetAbsoluteRootOrPrimPath());
        for (const SdfPath& path : notice.GetChangedInfoOnlyPaths()) {
            // A prim is also listed, with no field, when a layer gets its first opinion on it or below it.
            if (path.IsPropertyPath() || notice.HasChangedFields(path)) paths_.changed.insert(path);
        }
    }

    std::mutex mutex_;
    Paths paths_;
    TfNotice::Key key_;
};

/// The entries of an ordered set or map whose keys are `root` or lie below it.
template <class Ordered> auto entriesUnder(Ordered& entries, const SdfPath& root) {
    const auto pathOf = [](const auto& entry) -> SdfPath {
        if constexpr (requires { entry.first; }) {
            return entry.first;
        } else {
            return entry;
        }
    };
    const auto first = entries.lower_bound(root);
    auto last = first;
    while (last != entries.end() && pathOf(*last).HasPrefix(root)) ++last;
    return std::ranges::subrange(first, last);
}

}  // namespace rayloom::usd
