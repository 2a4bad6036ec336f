#include "rayloom/usd/delegate/render_pass.h"

#include <pxr/imaging/hd/camera.h>
#include <pxr/imaging/hd/renderIndex.h>
#include <pxr/imaging/hd/renderPassState.h>

#include "rayloom/usd/delegate/render_buffer.h"

namespace rayloom::usd {

// The projection matrix already has the aperture, its offsets, the conform policy and the data window in it.
Camera cameraOf(const HdRenderPassState& state, bool depthOfField) {
    const HdCamera* prim = state.GetCamera();
    const std::string name = prim == nullptr ? "the camera" : "the camera " + prim->GetId().GetPrimPath().GetString();
    const GfMatrix4d p = state.GetProjectionMatrix();
    Camera camera{.orthographic = p[2][3] == 0};
    camera.setPose(toAffine(state.GetWorldToViewMatrix()).inverse());
    const auto window = [&](int axis, double ndc) {
        return static_cast<float>((ndc + p[2][axis] - p[3][axis]) / p[axis][axis]);
    };
    const auto distance = [&](double ndc) {
        return static_cast<float>((p[3][2] - ndc * p[3][3]) / (p[2][2] - ndc * p[2][3]));
    };
    camera.windowMin = {window(0, -1), window(1, -1)};
    camera.windowMax = {window(0, 1), window(1, 1)};
    camera.nearClip = distance(-1);
    // A far plane that is very far can round to one behind the camera.
    camera.farClip = distance(1) > camera.nearClip ? distance(1) : kInfinity;
    if (!camera.toWorld.isFinite() || !std::isfinite(camera.windowMin.x + camera.windowMin.y + camera.nearClip)) {
        throw Error("{} has a singular transform, or no aperture, focal length or clipping range", name);
    }

    const HdRenderPassState::ClipPlanesVector& planes = state.GetClipPlanes();
    if (planes.size() > camera.clipPlanes.size())
        throw Error("{} has {} clipping planes, and the limit is {}", name, planes.size(), camera.clipPlanes.size());
    for (const GfVec4d& plane : planes)
        camera.clipPlanes[camera.clipPlaneCount++] =
            Vec4::from(Vec3d{plane[0], plane[1], plane[2]}.as<float>(), static_cast<float>(plane[3]));

    if (prim != nullptr && state.GetEnableExposureCompensation()) camera.exposure = prim->GetLinearExposureScale();
    if (prim != nullptr && depthOfField && prim->GetFStop() > 0 && prim->GetFocusDistance() > 0) {
        camera.lensRadius = prim->GetFocalLength() / (2 * prim->GetFStop());
        camera.focusDistance = prim->GetFocusDistance();
    }
    if (prim != nullptr && (std::isnan(camera.exposure) ||
                            !std::isfinite(camera.lensRadius + prim->GetFStop() + prim->GetFocusDistance())))
        throw Error("{} has an exposure, an fStop or a focus distance that is not a number", name);
    return camera;
}

namespace {

GfRect2i dataWindowOf(const HdRenderPassState& state, const HdRenderBuffer& buffer) {
    if (state.GetFraming().IsValid()) return state.GetFraming().dataWindow;
    return {GfVec2i(0), static_cast<int>(buffer.GetWidth()), static_cast<int>(buffer.GetHeight())};
}

}  // namespace

RenderPass::~RenderPass() { session_->stopRendering(); }

void RenderPass::_Execute(const HdRenderPassStateSharedPtr& state, const TfTokenVector& renderTags) {
    session_->stopRendering();
    HdRenderPassAovBindingVector bindings = state->GetAovBindings();
    std::erase_if(bindings, [](const HdRenderPassAovBinding& each) {
        return each.renderBuffer == nullptr || each.renderBuffer->GetWidth() == 0;
    });
    converged_ = true;
    session_->guarded([&] { draw(*state, renderTags, bindings); });
    for (const HdRenderPassAovBinding& each : bindings)
        static_cast<RenderBuffer*>(each.renderBuffer)->setConverged(converged_);
    if (!converged_) session_->startRendering(*renderer_, session_->options().stopRule());
}

void RenderPass::draw(const HdRenderPassState& state, const TfTokenVector& renderTags,
                      const HdRenderPassAovBindingVector& bindings) {
    const auto wants = [&](Aov aov) {
        return std::ranges::any_of(bindings, [&](const auto& each) { return sourceOf(each.aovName) == aov; });
    };
    const Options options = session_->requestedOptions();
    const Camera previousCamera = camera_;
    if (!bindings.empty()) camera_ = cameraOf(state, options.depthOfField);
    if (wants(Aov::Motion) && renderer_ &&
        (session_->hasEdits() || camera_ != previousCamera || options.frame != shown_.options.frame))
        renderer_->endFrame();

    if (!bindings.empty()) {
        const GfVec2i size = dataWindowOf(state, *bindings.front().renderBuffer).GetSize();
        session_->lookFrom(Viewpoint::of(state.GetWorldToViewMatrix().GetInverse(), state.GetProjectionMatrix(), size));
    }
    const HdRprimCollection& collection = GetRprimCollection();
    session_->commit(options, {renderTags, collection.GetRootPaths(), collection.GetExcludePaths(),
                               GetRenderIndex()->GetChangeTracker().GetRenderTagVersion()});
    if (bindings.empty()) return;
    if (scene_ != session_->scene()) {
        renderer_ = std::make_unique<FrameRenderer>(*session_->scene());
        scene_ = session_->scene();
        shown_ = {};
    }

    const OutputFrame frame{dataWindowOf(state, *bindings.front().renderBuffer), state.GetWorldToViewMatrix(),
                            state.GetProjectionMatrix(), session_->prims().prims(),
                            options.opaqueDomes && scene_->lights().hasVisibleEnvironment()};
    renderer_->setView(camera_, options.settings(frame.window.GetWidth(), frame.window.GetHeight()));
    if (wants(Aov::Color)) advance(options.stopRule());

    const Shown shown{bindings, frame.window, camera_, options, scene_->version()};
    for (const HdRenderPassAovBinding& binding : bindings) {
        const bool refined = sourceOf(binding.aovName) == Aov::Color && renderer_->waveCount() != shownWaves_;
        if (shown != shown_ || refined || static_cast<RenderBuffer*>(binding.renderBuffer)->isBlank())
            writeOutput(*renderer_, binding, frame);
    }
    shown_ = shown;
    shownWaves_ = renderer_->waveCount();
    converged_ = !wants(Aov::Color) || renderer_->progress(options.stopRule()) >= 1;
}

void RenderPass::advance(const StopRule& rule) {
    while (renderer_->sampleCount() == 0) renderer_->advance(rule);
    // A host that executes in a tight loop may stop the thread each time before it has begun.
    if (renderer_->waveCount() == shownWaves_ && renderer_->progress(rule) < 1) renderer_->advance(rule);
}

}  // namespace rayloom::usd
