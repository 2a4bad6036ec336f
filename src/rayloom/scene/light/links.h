// Light and shadow linking: a light can be limited to the objects of one group.
#pragma once

#include "rayloom/scene/light/light.h"

namespace rayloom {

/// Stands for the groups that an object is in.
enum class Membership : uint32_t { None = kNone };

/// Each membership is a run of groups that ends in `Everything`.
RAYLOOM_HD bool isMember(const LinkGroup* runs, Membership membership, LinkGroup group) {
    if (membership == Membership::None || group == LinkGroup::Everything) return group == LinkGroup::Everything;
    const LinkGroup* own = runs + indexOf(membership);
    while (*own < group) ++own;
    return *own == group;
}

}  // namespace rayloom
