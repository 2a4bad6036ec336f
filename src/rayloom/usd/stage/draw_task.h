// The one task of the headless driver.
#pragma once

#include <pxr/imaging/hd/camera.h>
#include <pxr/imaging/hd/renderIndex.h>
#include <pxr/imaging/hd/renderPass.h>
#include <pxr/imaging/hd/renderPassState.h>
#include <pxr/imaging/hd/task.h>

#include "rayloom/usd/stage/stage_view.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom::usd {

/// Takes a camera that is not a prim.
class PassState final : public HdRenderPassState {
public:
    GfMatrix4d GetWorldToViewMatrix() const override {
        return freeCamera ? freeCamera->worldToView : HdRenderPassState::GetWorldToViewMatrix();
    }
    GfMatrix4d GetProjectionMatrix() const override {
        return freeCamera ? GetFraming().ApplyToProjectionMatrix(freeCamera->projection, CameraUtilFit)
                          : HdRenderPassState::GetProjectionMatrix();
    }

    std::optional<FreeCamera> freeCamera;
};

class DrawTask final : public HdTask {
public:
    DrawTask(HdRenderPassSharedPtr pass, TfTokenVector tags)
        : HdTask(SdfPath::EmptyPath()), pass(std::move(pass)), tags_(std::move(tags)) {}

    void Sync(HdSceneDelegate* /*delegate*/, HdTaskContext* /*context*/, HdDirtyBits* bits) override {
        pass->Sync();
        *bits = HdChangeTracker::Clean;
    }
    void Prepare(HdTaskContext* /*context*/, HdRenderIndex* index) override {
        syncTime = watch.lap();
        state->SetCamera(camera.IsEmpty()
                             ? nullptr
                             : static_cast<const HdCamera*>(index->GetSprim(HdPrimTypeTokens->camera, camera)));
    }
    void Execute(HdTaskContext* /*context*/) override {
        if (draws) pass->Execute(state, tags_);
    }
    const TfTokenVector& GetRenderTags() const override { return tags_; }

    HdRenderPassSharedPtr pass;
    std::shared_ptr<PassState> state = std::make_shared<PassState>();
    SdfPath camera;
    /// If not, Hydra only syncs.
    bool draws = true;
    /// Read once Hydra has synced the prims, and before the pass runs.
    Stopwatch watch;
    double syncTime = 0;

private:
    TfTokenVector tags_;
};

}  // namespace rayloom::usd
