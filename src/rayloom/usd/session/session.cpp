#include "rayloom/usd/session/session.h"

#include <pxr/base/work/withScopedParallelism.h>
#include <pxr/usd/usdGeom/primvarsAPI.h>
#include <pxr/usd/usdShade/material.h>
#include <tbb/parallel_for_each.h>
#include <tbb/parallel_sort.h>

#include "rayloom/device/cpu_fallback.h"
#include "rayloom/usd/reader/attributes.h"
#include "rayloom/usd/reader/binding_resolver.h"
#include "rayloom/usd/session/placed_light.h"
#include "rayloom/usd/session/settings.h"
#include "rayloom/usd/session/shape.h"
#include "rayloom/util/printable.h"
#include "rayloom/util/scope_exit.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom::usd {

namespace {

/// In an order that repeats.
template <class T> std::vector<T*> sorted(const std::unordered_set<T*>& things) {
    std::vector<std::pair<std::pair<SdfPath, SdfPath>, T*>> keyed;
    keyed.reserve(things.size());
    for (T* thing : things) keyed.emplace_back(thing->sortKey(), thing);
    tbb::parallel_sort(keyed);
    std::vector<T*> result(keyed.size());
    std::ranges::transform(keyed, result.begin(), [](const auto& each) { return each.second; });
    return result;
}

/// Unlike `clear`, this does not take as long as the set was ever large.
template <class T> std::unordered_set<T> take(std::unordered_set<T>& things) {
    return std::exchange(things, std::unordered_set<T>());
}

bool hasAnimatedEmission(const UsdPrim& material) {
    const UsdShadeShader surface = material ? UsdShadeMaterial(material).ComputeSurfaceSource() : UsdShadeShader();
    const UsdShadeInput emission = surface ? surface.GetInput(TfToken("emissiveColor")) : UsdShadeInput();
    for (const UsdAttribute& attribute :
         emission ? emission.GetValueProducingAttributes() : UsdShadeAttributeVector()) {
        std::vector<double> times;
        attribute.GetTimeSamples(&times);
        if (std::ranges::any_of(
                times, [&](double time) { return valueOr(valueAt(attribute, time), GfVec3f(0)) != GfVec3f(0); }))
            return true;
    }
    return false;
}

}  // namespace

bool PassFilter::admitsTag(const TfToken& tag) const { return tags.empty() || std::ranges::count(tags, tag) > 0; }

bool PassFilter::admits(const SdfPath& id, const TfToken& tag) const {
    const auto holdsPrim = [&](const SdfPath& path) { return id.HasPrefix(path); };
    return admitsTag(tag) && std::ranges::any_of(roots, holdsPrim) && std::ranges::none_of(excluded, holdsPrim);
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
    // A retired shape still uses its materials.
    if (shape->isRetired) return;
    shapes_.insert(shape);
    unreadShapes_.insert(shape);
    dirtyShapes_.insert(shape);
}

void Session::enqueue(PlacedLight* light) {
    const std::scoped_lock lock(mutex_);
    lights_.insert(light);
    unreadLights_.insert(light);
    dirtyLights_.insert(light);
}

void Session::retire(std::unique_ptr<Shape> shape) {
    shape->isRetired = true;
    for (auto* set : {&shapes_, &subdivided_, &unreadShapes_, &dirtyShapes_}) set->erase(shape.get());
    retiredShapes_.push_back(std::move(shape));
}

void Session::retire(std::unique_ptr<PlacedLight> light) {
    for (auto* set : {&lights_, &unreadLights_, &dirtyLights_}) set->erase(light.get());
    retiredLights_.push_back(std::move(light));
}

void Session::defineMaterial(const SdfPath& path, const Source* source, const VtValue& resource, bool takesHold) {
    HeldMaterial& held = heldMaterials_[path];
    held = {held.holds + (takesHold ? 1 : 0)};
    const UsdPrim prim = source != nullptr ? source->prim : UsdPrim();
    if (prim) {
        paths_.learn(prim);
        for (const UsdGeomPrimvar& primvar : UsdGeomPrimvarsAPI(prim).GetAuthoredPrimvars()) {
            if (const auto raw = readRawPrimvar(primvar, source->time());
                raw && raw->interpolation == HdInterpolationConstant)
                held.primvars[primvar.GetPrimvarName()] = *raw;
        }
    }
    materials_.setStage(stage_.get());
    materials_.define(path, resource);
    emissive_.erase(path);
    if (materials_.emits(path) || hasAnimatedEmission(prim)) emissive_.insert(path);
    studioIsStale_ = true;
}

void Session::releaseMaterial(const SdfPath& path) {
    if (--heldMaterials_[path].holds > 0) return;
    heldMaterials_.erase(path);
    materials_.undefine(path);
    paths_.forget(path);
    emissive_.erase(path);
    studioIsStale_ = true;
}

const RawPrimvar* Session::primvarOf(const SdfPath& material, const TfToken& name) const {
    const auto held = heldMaterials_.find(material);
    return held != heldMaterials_.end() && held->second.primvars.contains(name) ? &held->second.primvars.at(name)
                                                                                : nullptr;
}

void Session::countCamera(int added) {
    cameraCount_ += added;
    studioIsStale_ = true;
}

void Session::gather() {
    Stopwatch watch;
    paths_.forgetInstances();
    if (const StaleBindings stale = stage_.update(); !stale.roots.empty()) {
        for (Shape* shape : shapes_) shape->forgetBindings(stale);
        for (PlacedLight* light : lights_) {
            if (stale.roots.contains(SdfPath::AbsoluteRootPath()) && light->description.hasCollections) enqueue(light);
        }
    }
    // This lets go of Python's lock, which OpenUSD may want on another thread.
    WorkWithScopedParallelism([&] {
        const std::vector<PlacedLight*> lights = sorted(unreadLights_);
        const size_t collections = links_.collectionCount();
        tbb::parallel_for_each(lights, std::mem_fn(&PlacedLight::gather));
        for (PlacedLight* light : lights) light->link(links_);
        take(unreadLights_);
        if (links_.collectionCount() != collections) std::ranges::for_each(shapes_, &Shape::forgetLinks);

        std::optional<BindingResolver> bindings;
        if (stage_.get()) bindings.emplace(stage_.get(), stage_.purposes());
        const std::vector<Shape*> shapes(unreadShapes_.begin(), unreadShapes_.end());
        tbb::parallel_for_each(shapes, [&](Shape* shape) { shape->gather(bindings ? &*bindings : nullptr); });
    });
    for (Shape* shape : take(unreadShapes_)) {
        subdivided_.erase(shape);
        if (shape->isSubdivisionSurface()) subdivided_.insert(shape);
    }
    timings_["gather"] += watch.lap();
}

Options Session::requestedOptions() {
    Options options;
    const auto valueOf = [&](const TfToken& key) {
        if (const auto set = settings_.find(key); set != settings_.end()) return set->second;
        const UsdRenderSettings& own = stage_.settings();
        return own ? valueAt(own.GetPrim().GetAttribute(key), UsdTimeCode::EarliestTime()) : VtValue();
    };
    warnings_.report(SdfPath::AbsoluteRootPath(), readSettings(valueOf, options));
    if (const UsdRenderSettings& own = stage_.settings())
        warnings_.report(own.GetPath(), unknownSettings(own.GetPrim()));
    return options;
}

void Session::setCameraPath(const CameraPath& path) {
    if (path == cameraPath_) return;
    cameraPath_ = path;
    std::ranges::for_each(subdivided_, &Shape::forgetRefinement);
}

void Session::lookFrom(const Viewpoint& viewpoint) {
    if (cameraPath_ || options_.refineLevel != Options::kAutoRefine) return;
    const bool hasMoved = std::exchange(viewpoint_, viewpoint) != viewpoint;
    for (Shape* shape : subdivided_) {
        if (hasMoved || dirtyShapes_.contains(shape)) shape->approach(viewpoint);
    }
}

void Session::chooseCoarsening() {
    constexpr double kMostAutomaticFaces = 8e6;
    const auto total = [&](int coarsening) {
        double faces = 0;
        for (const Shape* shape : subdivided_) faces += shape->automaticFaces(coarsening);
        return faces;
    };
    int coarsening = 0;
    while (options_.refineLevel == Options::kAutoRefine && total(coarsening) > kMostAutomaticFaces) ++coarsening;
    if (std::exchange(coarsening_, coarsening) == coarsening) return;
    for (Shape* shape : subdivided_) shape->markDirty(0);
    if (coarsening == 0) return;
    const Shape* largest =
        std::ranges::max(sorted(subdivided_), {}, [](const Shape* shape) { return shape->automaticFaces(0); });
    warnings_.report(
        largest->sortKey().first,
        {format("facets may show: to keep to {} million faces, this and every other subdivision surface is {} "
                "level{} coarser than it needs (the option refine sets a level)",
                kMostAutomaticFaces / 1e6, coarsening, coarsening == 1 ? "" : "s")});
}

size_t Session::refinementCount() const {
    size_t count = 0;
    for (const Shape* shape : subdivided_) count += shape->refinementCount();
    return count;
}

void Session::withdrawRetired() {
    studioIsStale_ |= !retiredShapes_.empty() || !retiredLights_.empty();
    for (; !retiredShapes_.empty(); retiredShapes_.pop_back()) {
        retiredShapes_.back()->retire();
        budget_.remove(retiredShapes_.back().get());
    }
    for (; !retiredLights_.empty(); retiredLights_.pop_back()) {
        if (scene_) retiredLights_.back()->withdraw(*scene_);
    }
}

void Session::adopt(const Options& options, const PassFilter& filter) {
    const bool newDevice = !scene_ || options.device != options_.device;
    if (newDevice) {
        auto fresh = std::make_shared<SceneStore>(openDevice(options.device));
        if (const auto fallback = cpuFallbackOf(options.device, fresh->device().info());
            fallback && fallback->isUnexpected)
            TF_WARN("%s", fallback->message().c_str());
        for (Shape* shape : shapes_) shape->withdraw();
        for (PlacedLight* light : lights_) light->withdraw(scene_ ? *scene_ : *fresh);
        materials_.forgetScene();
        studio_ = {};
        scene_ = std::move(fresh);
    }
    const Options before = std::exchange(options_, options);
    const bool newColors = newDevice || options.colorSpace != before.colorSpace;
    colors_ = ColorConverter(options.colorSpace);
    materials_.setRenderingSpace(options.colorSpace);
    if (newColors || options.refineLevel != before.refineLevel) {
        for (Shape* shape : shapes_) shape->markDirty(newColors ? Shape::kEverything : 0);
    }
    if (newColors || options.showDomes != before.showDomes || options.visibleLights != before.visibleLights ||
        filter.tags != filter_.tags)
        dirtyLights_ = lights_;
    if (newDevice || options.fastBuild != before.fastBuild) {
        scene_->geometry().setBuildOptions(
            {.preset = options.fastBuild ? BuildPreset::FastBuild : BuildPreset::FastTrace});
    }
    if (std::exchange(filter_, filter) != filter) std::ranges::for_each(shapes_, &Shape::refilter);
}

// It goes by what the stage holds, and not by what shows at this time.
void Session::decideStudioLight() {
    const bool isStale = std::exchange(studioIsStale_, false) || !dirtyShapes_.empty() || !dirtyLights_.empty();
    if (!isStale) return;
    const auto glows = [&](const Shape* shape) { return shape->isBoundToAny(emissive_); };
    wantsStudio_ = lights_.empty() && !(cameraCount_ > 0 && !emissive_.empty() && std::ranges::any_of(shapes_, glows));
}

bool Session::updateStudioLight() {
    return studio_.update(*scene_, {wantsStudio_, stage_.isZUp(), options_.showDomes});
}

void Session::commit(const Options& options, const PassFilter& filter) {
    stopRendering();
    const ScopeExit warn([&] { warnings_.flush(); });
    Stopwatch watch;
    withdrawRetired();
    adopt(options, filter);
    timings_["device"] += watch.lap();

    if (!dirtyShapes_.empty() || coarsening_ > 0) chooseCoarsening();
    decideStudioLight();
    const std::vector<Shape*> shapes = sorted(dirtyShapes_);
    for (Shape* shape : shapes) {
        shape->chooseLevel();
        shape->chooseMaterials();
        budget_.set(shape, shape->demand());
    }
    budget_.check();
    materials_.commit(*scene_, paths_, warnings_);
    for (PlacedLight* light : sorted(dirtyLights_)) light->apply(*this);
    take(dirtyLights_);
    updateStudioLight();
    timings_["materials"] += watch.lap();

    tbb::parallel_for_each(shapes, std::mem_fn(&Shape::prepare));
    timings_["tessellate"] += watch.lap();
    for (Shape* shape : shapes) shape->apply(*scene_);
    take(dirtyShapes_);
    timings_["upload"] += watch.lap();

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

}  // namespace rayloom::usd
