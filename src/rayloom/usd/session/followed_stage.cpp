#include "rayloom/usd/session/followed_stage.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/metrics.h>
#include <pxr/usd/usdGeom/tokens.h>

namespace rayloom::usd {

bool FollowedStage::meet(const UsdStageWeakPtr& stage) {
    const std::scoped_lock lock(mutex_);
    if (stage_) return stage_ == stage;
    stage_ = stage;
    edits_.emplace(stage);
    isNew_ = true;
    return true;
}

StaleBindings FollowedStage::update() {
    if (!stage_) {
        settings_ = UsdRenderSettings();
        return {};
    }
    const SdfPath& everything = SdfPath::AbsoluteRootPath();
    const StageEdits::Paths edits = edits_->take();
    const bool isNew = std::exchange(isNew_, false);
    if (!isNew && edits.resynced.empty() && edits.changed.empty()) return {};
    deformer_ = std::make_unique<Deformer>();

    StaleBindings stale{edits.resynced, !edits.resynced.empty()};
    for (const SdfPath& path : edits.changed) {
        if (!path.IsPropertyPath() || path.GetName().starts_with("material:binding"))
            stale.roots.insert(path.GetAbsoluteRootOrPrimPath());
        if (path.GetName().starts_with("collection:")) stale.roots.insert(everything);
    }
    if (std::ranges::any_of(stale.roots, UsdPrim::IsPathInPrototype)) stale.roots.insert(everything);

    const auto holdsSettings = [&](const SdfPath& path) {
        const UsdPrim root = stage_->GetPrimAtPath(path);
        if (!root) return false;
        const UsdPrimRange all(root);
        return std::any_of(all.begin(), all.end(), [](const UsdPrim& prim) { return prim.IsA<UsdRenderSettings>(); });
    };
    if (isNew || edits.changed.contains(everything) || std::ranges::any_of(edits.resynced, holdsSettings))
        settings_ = findRenderSettings(stage_);
    const TfTokenVector purposes = bindingPurposes(settings_);
    if (std::exchange(purposes_, purposes) != purposes) stale.roots.insert(everything);
    isZUp_ = UsdGeomGetStageUpAxis(stage_) == UsdGeomTokens->z;
    return stale;
}

}  // namespace rayloom::usd
