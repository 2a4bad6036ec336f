#pragma once

#include <algorithm>
#include <map>

#include "rayloom/device/arena.h"
#include "rayloom/scene/light/links.h"

namespace rayloom {

/// The memberships that objects have, on the device.
class Links {
public:
    explicit Links(Device& device) : runs_(device, "light links") {}

    /// The same groups always give the same membership.
    Membership membership(std::vector<LinkGroup> groups) {
        if (groups.empty()) return Membership::None;
        groups.push_back(LinkGroup::Everything);
        std::ranges::sort(groups);
        if (const auto known = memberships_.find(groups); known != memberships_.end()) return known->second;
        const Membership added{runs_.add(groups).first};
        return memberships_[groups] = added;
    }

    void flush() { runs_.flush(); }
    const LinkGroup* data() const { return runs_.data(); }

private:
    Arena<LinkGroup> runs_;
    std::map<std::vector<LinkGroup>, Membership> memberships_;
};

}  // namespace rayloom
