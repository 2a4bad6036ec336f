#pragma once

#include <pxr/usd/usd/prim.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// A prototype's path means nothing to a user, and may differ from run to run.
class StagePaths {
public:
    /// Has a prim in a prototype go by its path in the first instance.
    void learn(const UsdPrim& prim) {
        if (prim.IsInPrototype()) aliases_[prim.GetPath()] = firstPath(prim.GetStage(), prim.GetPath());
    }
    void forget(const SdfPath& path) { aliases_.erase(path); }
    /// For when instances may have come or gone.
    void forgetInstances() { firstInstances_.clear(); }

    SdfPath of(const SdfPath& path) const {
        const auto found = aliases_.find(path);
        return found == aliases_.end() ? path : found->second;
    }

    /// Puts things in an order that repeats. `pathOf` gives each one's path.
    template <class Things, class PathOf> auto sorted(const Things& things, const PathOf& pathOf) const {
        std::vector<typename Things::value_type> result(things.begin(), things.end());
        std::ranges::stable_sort(result, {}, [&](const auto& thing) { return of(pathOf(thing)); });
        return result;
    }

private:
    SdfPath firstPath(const UsdStageWeakPtr& stage, const SdfPath& path) {
        if (!UsdPrim::IsPathInPrototype(path)) return path;
        const SdfPath prototype = path.GetPrefixes().front();
        SdfPath& first = firstInstances_[prototype];
        for (const UsdPrim& instance :
             first.IsEmpty() ? stage->GetPrimAtPath(prototype).GetInstances() : std::vector<UsdPrim>()) {
            if (const SdfPath each = firstPath(stage, instance.GetPath()); first.IsEmpty() || each < first)
                first = each;
        }
        return first.IsEmpty() ? path : path.ReplacePrefix(prototype, first);
    }

    std::map<SdfPath, SdfPath> aliases_, firstInstances_;
};

}  // namespace rayloom::usd
