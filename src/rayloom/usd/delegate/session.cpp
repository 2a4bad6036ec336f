#include "rayloom/usd/delegate/session.h"

#include <tbb/parallel_for_each.h>

#include "rayloom/device/cpu_fallback.h"
#include "rayloom/usd/delegate/light_prim.h"
#include "rayloom/usd/delegate/shape.h"
#include "rayloom/util/printable.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom::usd {

bool PassFilter::admits(const HdRprim& prim) const {
    const auto holdsPrim = [&](const SdfPath& path) { return prim.GetId().HasPrefix(path); };
    return (tags.empty() || std::ranges::count(tags, prim.GetRenderTag()) > 0) &&
           std::ranges::any_of(roots, holdsPrim) && std::ranges::none_of(excluded, holdsPrim);
}

Session::Session() {
    thread_.SetRenderCallback([this] {
        guarded([this] {
            for (; progress_ < 1 && !thread_.IsStopRequested(); noteProgress()) renderer_->advance(rule_);
        });
    });
    thread_.StartThread();
}

Session::~Session() { thread_.StopThread(); }

void Session::enqueue(Shape* shape) {
    const std::scoped_lock lock(mutex_);
    shapes_.insert(shape);
    dirtyShapes_.insert(shape);
}

void Session::enqueue(LightPrim* light) {
    const std::scoped_lock lock(mutex_);
    lights_.insert(light);
    dirtyLights_.insert(light);
}

void Session::remove(Shape* shape) {
    stopRendering();
    guarded([&] { shape->withdraw(); });
    if (shape->number() != kNone) numberedPrims_[shape->number()] = nullptr;
    budget_.remove(shape);
    shapes_.erase(shape);
    dirtyShapes_.erase(shape);
}

void Session::remove(LightPrim* light) {
    stopRendering();
    if (scene_) guarded([&] { light->withdraw(*scene_); });
    lights_.erase(light);
    dirtyLights_.erase(light);
}

void Session::adopt(const Options& options, const PassFilter& filter) {
    const bool newDevice = !scene_ || options.device != options_.device;
    if (newDevice) {
        auto fresh = std::make_shared<SceneStore>(openDevice(options.device));
        if (const auto fallback = cpuFallbackOf(options.device, fresh->device().info());
            fallback && fallback->isUnexpected)
            TF_WARN("%s", fallback->message().c_str());
        for (Shape* shape : shapes_) shape->withdraw();
        for (LightPrim* light : lights_) light->withdraw(scene_ ? *scene_ : *fresh);
        materials_.forgetScene();
        scene_ = std::move(fresh);
    }
    materials_.setRenderingSpace(options.colorSpace);
    if (newDevice || options.refineLevel != options_.refineLevel) {
        for (Shape* shape : shapes_) shape->markDirty(Shape::kEverything);
    }
    if (newDevice || options.showDomes != options_.showDomes) dirtyLights_ = lights_;
    if (std::exchange(options_, options).fastBuild != options.fastBuild || newDevice) {
        scene_->geometry().setBuildOptions(
            {.preset = options.fastBuild ? BuildPreset::FastBuild : BuildPreset::FastTrace});
    }
    if (filter == filter_) return;
    filter_ = filter;
    for (Shape* shape : shapes_) {
        if (shape->shouldShow() != shape->isShown()) shape->markDirty(Shape::kPlacement);
    }
}

void Session::commit(const Options& options, const PassFilter& filter) {
    stopRendering();
    Stopwatch watch;
    adopt(options, filter);
    timings_["device"] += watch.lap();

    const std::vector<Shape*> shapes =
        paths_.sorted(dirtyShapes_, [](const Shape* shape) { return shape->prim().GetId(); });
    for (Shape* shape : shapes) {
        shape->chooseMaterials();
        budget_.set(shape, shape->demand());
    }
    budget_.check();
    materials_.commit(*scene_, paths_, warnings_);
    const std::vector<LightPrim*> lights = paths_.sorted(dirtyLights_, std::mem_fn(&LightPrim::GetId));
    tbb::parallel_for_each(lights, std::mem_fn(&LightPrim::prepare));
    for (LightPrim* light : lights) light->apply(*this);
    dirtyLights_ = {};
    timings_["materials"] += watch.lap();

    tbb::parallel_for_each(shapes, std::mem_fn(&Shape::prepare));
    timings_["tessellate"] += watch.lap();
    for (Shape* shape : shapes) shape->apply(*scene_);
    // Unlike `clear`, this does not take as long as the set was ever large.
    dirtyShapes_ = std::unordered_set<Shape*>();
    timings_["upload"] += watch.lap();

    scene_->lights().setFallback(Environment{.cameraVisible = options_.showDomes});
    scene_->commit();
    timings_["build"] += watch.lap();
}

void Session::startRendering(FrameRenderer& renderer, const StopRule& rule) {
    renderer_ = &renderer;
    rule_ = rule;
    noteProgress();
    thread_.StartRender();
}

void Session::stopRendering() {
    thread_.StopRender();
    // The thread's last write. Reading it shows ThreadSanitizer the order, which it cannot see inside OpenUSD.
    std::ignore = progress_.load();
}

void Session::noteProgress() {
    samplesDone_ = renderer_->sampleCount();
    progress_ = renderer_->progress(rule_);
}

void Session::guarded(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::bad_alloc&) {
        fail<OutOfMemory>("out of memory on the CPU");
    } catch (const OutOfMemory& error) {
        fail<OutOfMemory>(error.what());
    } catch (const std::exception& error) {
        fail<Error>(error.what());
    }
}

template <class Kind> void Session::fail(const std::string& message) {
    std::unique_lock lock(mutex_);
    failure_ = std::make_exception_ptr(Kind(message));
    if (std::exchange(lastReported_, message) == message) return;
    lock.unlock();
    // A warning, since an error becomes an exception in a Python host.
    TF_WARN("%s%s", kFailurePrefix, printable(message).c_str());
}

std::exception_ptr Session::takeFailure() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(failure_, {});
}

uint32_t Session::number(const HdRprim& prim) {
    numberedPrims_.push_back(&prim);
    return static_cast<uint32_t>(numberedPrims_.size()) - 1;
}

LinkGroup Session::linkGroup(const TfToken& category) {
    if (category.IsEmpty()) return LinkGroup::Everything;
    return linkGroups_.try_emplace(category, LinkGroup{static_cast<uint32_t>(linkGroups_.size())}).first->second;
}

Membership Session::membership(const TfTokenVector& categories) {
    std::vector<LinkGroup> groups;
    for (const TfToken& category : categories) groups.push_back(linkGroup(category));
    return scene_->links().membership(std::move(groups));
}

}  // namespace rayloom::usd
