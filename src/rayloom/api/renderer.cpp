#include "rayloom/api/renderer.h"

#include "rayloom/api/inputs.h"
#include "rayloom/api/results.h"
#include "rayloom/api/scene_parts.h"
#include "rayloom/render/frame_renderer.h"

namespace rayloom {
namespace {

RenderSettings settingsOf(const RenderOptions& options) {
    return {.width = options.width,
            .height = options.height,
            .bounces = min(options.bounces, RenderSettings::kUnlimitedBounces),
            .seed = options.seed,
            .mode = options.mode};
}

}  // namespace

Camera Lens::camera(uint32_t width, uint32_t height) const {
    if (!(fieldOfView > 0 && fieldOfView < 180))
        throw BadArgument("the field of view is {}, and must lie between 0 and 180 degrees", fieldOfView);
    if (!(nearClip >= 0 && nearClip < farClip))
        throw BadArgument("near is {} and far is {}, and they must ascend from 0", nearClip, farClip);
    Camera result =
        Camera::lookingAt({0, 0, -1}, {}, fieldOfView, static_cast<float>(width) / static_cast<float>(height));
    result.nearClip = nearClip;
    result.farClip = farClip;
    return result;
}

Renderer::Renderer(Scene scene, RenderOptions options) : scene_(std::move(scene)), options_(std::move(options)) {
    settingsOf(options_).validate();
    options_.lens.camera(options_.width, options_.height);
    if (options_.samples < 1 || options_.samples > StopRule::kMostSamples)
        throw BadArgument("samples is {}, and must be 1 to {}", options_.samples, StopRule::kMostSamples);
    frames_ = std::make_unique<FrameRenderer>(*scene_.parts().store);
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Pictures Renderer::render(const Array& pose) {
    Camera camera = options_.lens.camera(options_.width, options_.height);
    camera.toWorld = Inputs(scene_.parts().device()).transform({"cameras", pose}).as<float>();
    return develop(camera, options_.staysOnDevice || pose.gpu != kHost);
}

Pictures Renderer::render(const Camera& camera) { return develop(camera, options_.staysOnDevice); }

Pictures Renderer::develop(const Camera& camera, bool staysOnDevice) {
    const SceneStore& store = scene_.parts().committed();
    if (!isInvertible(camera.toWorld.as<double>())) throw BadArgument("the camera has a singular pose");
    frames_->setView(camera, settingsOf(options_));
    Pictures pictures;
    for (const Aov aov : options_.outputs)
        pictures[aov] = shaped(holdsIds(aov) ? Scalar::Int32 : Scalar::Float32, {options_.height, options_.width},
                               channelCount(aov));
    std::vector<Array*> arrays;
    for (auto& [aov, picture] : pictures) arrays.push_back(&picture);
    allocate(store.sharedDevice(), arrays);

    while (pictures.contains(Aov::Color) && frames_->sampleCount() < options_.samples) {
        if (options_.poll) options_.poll();
        frames_->addWave(options_.samples - frames_->sampleCount());
    }
    for (auto& [aov, picture] : pictures) frames_->resolve(aov, picture.as<uint32_t>().data());
    if (pictures.contains(Aov::Motion)) frames_->endFrame();
    if (!staysOnDevice) moveToHost(store.device(), arrays);
    return pictures;
}

}  // namespace rayloom
