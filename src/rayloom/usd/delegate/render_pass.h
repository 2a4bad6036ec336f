#pragma once

#include <pxr/imaging/hd/renderPass.h>

#include "rayloom/usd/delegate/outputs.h"
#include "rayloom/usd/session/session.h"

namespace rayloom::usd {

Camera cameraOf(const HdRenderPassState& state, bool depthOfField);

/// Each execution commits the edits, shows the picture so far, and leaves the render thread to go on
/// with it. After an edit it takes the first sample itself, so no stale picture is ever shown.
class RenderPass final : public HdRenderPass {
public:
    RenderPass(HdRenderIndex* index, const HdRprimCollection& collection, Session& session)
        : HdRenderPass(index, collection), session_(&session) {}
    ~RenderPass() override;

    bool IsConverged() const override { return converged_; }
    const FrameRenderer* renderer() const { return renderer_.get(); }

private:
    void _Execute(const HdRenderPassStateSharedPtr& state, const TfTokenVector& renderTags) override;
    void draw(const HdRenderPassState& state, const TfTokenVector& renderTags,
              const HdRenderPassAovBindingVector& bindings);
    void advance(const StopRule& rule);

    Session* session_;
    /// Keeps the renderer's scene alive when the session moves to another device.
    std::shared_ptr<SceneStore> scene_;
    std::unique_ptr<FrameRenderer> renderer_;
    Camera camera_;
    bool converged_ = false;

    /// What the buffers hold.
    struct Shown {
        HdRenderPassAovBindingVector bindings;
        GfRect2i window;
        Camera camera;
        Options options;
        uint64_t sceneVersion = 0;

        bool operator==(const Shown&) const = default;
    };
    Shown shown_;
    uint64_t shownWaves_ = 0;
};

}  // namespace rayloom::usd
