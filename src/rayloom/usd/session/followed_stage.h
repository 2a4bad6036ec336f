#pragma once

#include "rayloom/usd/reader/deformer.h"
#include "rayloom/usd/reader/render_settings.h"
#include "rayloom/usd/reader/stage_edits.h"

namespace rayloom::usd {

/// Where edits may have bound other materials.
struct StaleBindings {
    SdfPathSet roots;
    bool hasResync = false;

    bool covers(const SdfPath& path) const { return SdfPathFindLongestPrefix(roots, path) != roots.end(); }
};

/// The stage that a delegate's prims come from, if any.
class FollowedStage {
public:
    /// Thread-safe. A delegate follows the first stage that it meets, for as long as that lives. Returns whether that
    /// is this one.
    bool meet(const UsdStageWeakPtr& stage);
    const UsdStageWeakPtr& get() const { return stage_; }

    /// Catches up with its edits. The rest is as of the last call.
    StaleBindings update();
    const UsdRenderSettings& settings() const { return settings_; }
    const TfTokenVector& purposes() const { return purposes_; }
    bool isZUp() const { return isZUp_; }
    Deformer& deformer() { return *deformer_; }

private:
    std::mutex mutex_;
    UsdStageWeakPtr stage_;
    std::optional<StageEdits> edits_;
    bool isNew_ = false;
    UsdRenderSettings settings_;
    TfTokenVector purposes_;
    bool isZUp_ = false;
    std::unique_ptr<Deformer> deformer_ = std::make_unique<Deformer>();
};

}  // namespace rayloom::usd
