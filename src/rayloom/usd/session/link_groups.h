#pragma once

#include "rayloom/scene/light/links.h"
#include "rayloom/usd/reader/collections.h"

namespace rayloom::usd {

/// Numbers the groups of objects that lights are linked to: collections of a stage, and Hydra's categories.
class LinkGroups {
public:
    /// An empty category is everything.
    LinkGroup ofCategory(const TfToken& category) {
        return category.IsEmpty() ? LinkGroup::Everything : byName_.try_emplace(category, next()).first->second;
    }

    /// Equal collections share a group. Queries do not compare their expressions, so `expression` gives its text.
    LinkGroup ofCollection(const UsdCollectionMembershipQuery& query, const std::string& expression) {
        const auto [entry, isNew] = byQuery_.try_emplace({query, expression}, next());
        if (isNew) {
            collections_.add(query);
            groups_.push_back(entry->second);
        }
        return entry->second;
    }

    /// When this grows, objects may be in more groups.
    size_t collectionCount() const { return groups_.size(); }

    /// Thread-safe.
    std::vector<LinkGroup> containing(const SdfPath& path) const {
        std::vector<LinkGroup> found;
        for (const uint32_t number : collections_.containing(path)) found.push_back(groups_[number]);
        return found;
    }

private:
    using Key = std::pair<UsdCollectionMembershipQuery, std::string>;
    struct Hash {
        size_t operator()(const Key& key) const { return TfHash::Combine(key.first.GetHash(), key.second); }
    };

    LinkGroup next() const { return LinkGroup{static_cast<uint32_t>(byName_.size() + byQuery_.size())}; }

    std::map<TfToken, LinkGroup> byName_;
    std::unordered_map<Key, LinkGroup, Hash> byQuery_;
    CollectionIndex collections_;
    /// By their numbers there.
    std::vector<LinkGroup> groups_;
};

}  // namespace rayloom::usd
