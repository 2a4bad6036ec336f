#pragma once

#include <pxr/usd/usd/collectionMembershipQuery.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Finds the collections that hold a prim without asking each of them.
class CollectionIndex {
public:
    /// Returns its number, which counts from 0.
    uint32_t add(UsdCollectionMembershipQuery query) {
        const auto number = static_cast<uint32_t>(queries_.size());
        if (!query.UsesPathExpansionRuleMap()) expressions_.push_back(number);
        for (const auto& [path, rule] : query.GetAsPathExpansionRuleMap()) byPath_[path].push_back(number);
        queries_.push_back(std::move(query));
        return number;
    }

    /// In rising order.
    std::vector<uint32_t> containing(const SdfPath& path) const {
        std::vector<uint32_t> found = expressions_;
        for (SdfPath above = path; !above.IsEmpty() && !byPath_.empty(); above = above.GetParentPath()) {
            if (const auto named = byPath_.find(above); named != byPath_.end())
                found.insert(found.end(), named->second.begin(), named->second.end());
        }
        std::ranges::sort(found);
        found.erase(std::ranges::unique(found).begin(), found.end());
        std::erase_if(found, [&](uint32_t number) { return !queries_[number].IsPathIncluded(path); });
        return found;
    }

private:
    std::vector<UsdCollectionMembershipQuery> queries_;
    /// Those that include or exclude a path by name.
    std::unordered_map<SdfPath, std::vector<uint32_t>, SdfPath::Hash> byPath_;
    std::vector<uint32_t> expressions_;
};

}  // namespace rayloom::usd
