#include "rayloom/usd/hierarchy/expansion.h"

#include <pxr/usd/usdGeom/pointInstancer.h>

#include "rayloom/usd/reader/source.h"

namespace rayloom::usd {

void Expansion::Size::add(const Size& other) {
    *this = {prims + other.prims, max(levels, other.levels), max(instancerLevels, other.instancerLevels)};
}

void Expansion::check(const Size& size) const {
    if (size.instancerLevels > kMostInstancerLevels)
        throw Error("{}: point instancers nest more than {} deep", top_.GetString(), kMostInstancerLevels);
    if (size.levels > kMostPrimLevels)
        throw Error("{}: prims nest more than {} deep", top_.GetString(), kMostPrimLevels);
}

void Expansion::add(const UsdPrim& root) {
    if (root.IsPseudoRoot()) {
        for (const UsdPrim& child : root.GetChildren()) add(child);
        return;
    }
    top_ = root.GetPath();
    Size size = sizeOf(root, {.levels = top_.GetPathElementCount() - 1});
    size.levels += top_.GetPathElementCount() - 1;
    check(size);
    total_ += size.prims;
    if (total_ > Instances::kMostInstances) {
        throw Error("{}: the stage has {} instances in all, and the limit is {}", top_.GetString(),
                    TfStringPrintf("%.0f", total_), Instances::kMostInstances);
    }
}

Expansion::Size Expansion::sizeOf(const UsdPrim& prim, Size above) {
    const size_t isInstancer = prim.IsA<UsdGeomPointInstancer>() ? 1 : 0;
    above = {0, above.levels + 1, above.instancerLevels + isInstancer};
    check(above);
    const auto with = [&](Size below) {
        return Size{below.prims + 1, below.levels + 1, below.instancerLevels + isInstancer};
    };
    if (isInstancer == 0 && !prim.IsInstance()) return with(sizeBelow(prim, above));

    const SdfPath key = isInstancer != 0 ? prim.GetPath() : prim.GetPrototype().GetPath();
    if (const auto found = known_.find(key); found != known_.end()) {
        if (!found->second) cyclic_->insert(key);
        return with(found->second.value_or(Size{}));
    }
    if (isInstancer != 0) {
        known_[key] = std::nullopt;
        cyclic_->erase(key);
    }
    const Size below = sizeBelow(prim, above);
    known_[key] = cyclic_->contains(key) ? Size{} : below;
    return with(*known_[key]);
}

Expansion::Size Expansion::sizeBelow(const UsdPrim& prim, Size above) {
    Size size;
    if (const UsdGeomPointInstancer instancer(prim); instancer) {
        SdfPathVector targets;
        instancer.GetPrototypesRel().GetForwardedTargets(&targets);
        for (const SdfPath& target : targets) {
            if (const UsdPrim root = sourceOf(prim.GetStage()->GetPrimAtPath(target))) size.add(sizeOf(root, above));
        }
        return size;
    }
    for (const UsdPrim& child : childrenOf(prim)) {
        if (isDrawnChild(child)) size.add(sizeOf(child, above));
    }
    return size;
}

}  // namespace rayloom::usd
