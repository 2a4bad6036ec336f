#include "rayloom/api/renderer.h"

#include <numeric>

#include "rayloom/api/lens.h"
#include "rayloom/api/results.h"
#include "rayloom/api/scene_parts.h"
#include "rayloom/device/interruption.h"
#include "rayloom/render/frame_renderer.h"

namespace rayloom {
namespace {

RenderSettings settingsOf(const RenderOptions& options) {
    RenderSettings settings = settingsOf(options, options.width, options.height);
    settings.firstHit = options.firstHit;
    return settings;
}

}  // namespace

Renderer::Renderer(Scene scene, RenderOptions options) : scene_(std::move(scene)), options_(std::move(options)) {
    forEachSamplingOption(options_,
                          [](const Option& each, auto& own) { each.assign(own, each.valueOf(own), each.name); });
    settingsOf(options_).validate();
    Inputs inputs(scene_.parts().device());
    lens_ = cameraOf(options_.lens, options_.width, options_.height, inputs);
    // Its arrays are the caller's.
    options_.lens.intrinsics = options_.lens.distortion = std::nullopt;
    frames_ = std::make_unique<FrameRenderer>(*scene_.parts().store);
}

Renderer::Renderer(Renderer&&) noexcept = default;
Renderer::~Renderer() = default;

Pictures Renderer::render(const Array& poses, const std::optional<Array>& world) {
    return renderWith(lens_, poses, world);
}

Pictures Renderer::render(const Camera& camera, const std::optional<Array>& world) {
    return renderWith(camera, camera.pose(), world);
}

Pictures Renderer::renderWith(Camera camera, const Array& poses, std::optional<Array> world) {
    const SceneStore& store = scene_.parts().committed();
    const bool staysOnDevice = options_.staysOnDevice || poses.gpu != kHost || (world && world->gpu != kHost);
    const Argument given("cameras", poses);
    Shape shape = given.leadingOfTransforms();
    std::vector<uint32_t> everyWorld(world ? 0 : scene_.worldCount());
    if (!everyWorld.empty()) {
        std::iota(everyWorld.begin(), everyWorld.end(), 0);
        world = everyWorld;
        world->shape.resize(max<size_t>(1, shape.size()), 1);
        shape = world->shape;
        given.joinShape(shape, given.transformItem());
    }
    if (world) Argument("world", *world).joinShape(shape, {});
    const RenderSettings settings = settingsOf(options_);
    settings.validate(countOf(shape));

    Inputs inputs(store.device());
    ViewBatch batch{static_cast<uint32_t>(countOf(shape))};
    if (world) {
        const Argument worlds("world", *world);
        inputs.indexColumn(worlds, world->shape, scene_.worldCount(), "worlds");
        batch.worlds = inputs.onDevice<uint32_t>(worlds.broadcast(shape, 0)).data();
    }
    if (given.leadingOfTransforms().empty()) {
        camera.setPose(inputs.transform(given));
        if (!isInvertible(camera.toWorld.as<double>())) throw BadArgument("the camera has a singular pose");
    }
    if (!shape.empty()) batch.poses = inputs.transformsFor(given, shape, store.geometry().origin());
    frames_->setView(camera, settings, batch);
    return develop(std::move(shape), staysOnDevice);
}

Pictures Renderer::develop(Shape shape, bool staysOnDevice) {
    const SceneStore& store = *scene_.parts().store;
    const bool isEmpty = countOf(shape) == 0;
    shape.insert(shape.end(), {options_.height, options_.width});
    Pictures pictures;
    for (const Aov aov : options_.outputs) {
        pictures[aov] = aov == Aov::ColorBytes
                            ? shaped(Scalar::UInt8, shape, 4)
                            : shaped(holdsIds(aov) ? Scalar::Int32 : Scalar::Float32, shape, channelCount(aov));
    }
    std::vector<Array*> arrays;
    for (auto& [aov, picture] : pictures) arrays.push_back(&picture);
    allocate(store.sharedDevice(), arrays);

    const InterruptionScope interruptible(options_.poll);
    if (!isEmpty && std::ranges::any_of(options_.outputs, holdsColor))
        frames_->renderTo(options_.samples, options_.poll);
    for (auto& [aov, picture] : pictures) {
        if (!isEmpty) frames_->resolve(aov, picture.as<uint32_t>().data());
    }
    if (pictures.contains(Aov::Motion)) frames_->endFrame();
    if (!staysOnDevice) moveToHost(store.device(), arrays);
    return pictures;
}

}  // namespace rayloom
