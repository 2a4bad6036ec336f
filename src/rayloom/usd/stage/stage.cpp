#include "rayloom/usd/stage/stage.h"

#include <pxr/base/arch/symbols.h>
#include <pxr/base/plug/registry.h>
#include <pxr/imaging/hd/engine.h>
#include <pxr/imaging/hd/pluginRenderDelegateUniqueHandle.h>
#include <pxr/imaging/hd/rendererPluginRegistry.h>
#include <pxr/imaging/hd/rprim.h>
#include <pxr/usd/ar/resolverContextBinder.h>

#include <future>
#include <thread>

#include "rayloom/usd/delegate/prims.h"
#include "rayloom/usd/delegate/render_buffer.h"
#include "rayloom/usd/delegate/render_pass.h"
#include "rayloom/usd/folding.h"
#include "rayloom/usd/hierarchy/stage_scene.h"
#include "rayloom/usd/session/settings.h"
#include "rayloom/usd/stage/draw_task.h"
#include "rayloom/usd/stage/open_stage.h"
#include "rayloom/usd/stage/stage_files.h"
#include "rayloom/usd/stage/stage_watch.h"
#include "rayloom/util/process.h"

namespace rayloom::usd {

std::filesystem::path pluginFolder() {
    std::string library;
    ArchGetAddressInfo(reinterpret_cast<void*>(&pluginFolder), &library, nullptr, nullptr, nullptr);
    return std::filesystem::canonical(library).parent_path().parent_path() / "plugin/usd/hdRayloom/resources";
}

/// In the order of their making; each needs those before it.
struct Stage::Parts {
    ProcessMark process;
    Diagnostics diagnostics;
    UsdStageRefPtr stage;
    StageDefaults defaults;
    std::optional<StageScene> scene;
    UsdTimeCode time = UsdTimeCode::EarliestTime();
    std::optional<View> view;
    std::optional<CameraPath> cameraPath;
    std::map<std::string, double> timings;

    HdPluginRenderDelegateUniqueHandle delegate;

    std::unique_ptr<HdRenderIndex> index;
    std::shared_ptr<DrawTask> task;
    std::vector<std::string> earlierWarnings;
    std::optional<StageWatch> edits;

    Session& session() const {
        if (!delegate) throw Error("the stage has not been updated yet");
        return *static_cast<Session*>(delegate->GetRenderParam());
    }

    /// `open` gives the stage.
    template <class Open> explicit Parts(const Open& open) {
        Stopwatch watch;
        const auto listening = diagnostics.listen();
        stage = open(diagnostics);
        defaults = readDefaults(stage);
        scene.emplace(stage, defaults.renderTags, [this](const SdfPath& path, const Problems& problems) {
            for (const std::string& problem : problems) diagnostics.add(format("{}: {}", path.GetString(), problem));
        });
        if (stage->HasAuthoredTimeCodeRange()) time = stage->GetStartTimeCode();
        edits.emplace(stage, [this] { readEdit(); });
        timings["open"] = watch.lap();
    }

    /// Brings Hydra's prims up to date with the stage.
    void read() {
        if (!edits->isUnread) return;
        Stopwatch watch;
        const ArResolverContextBinder binder(stage->GetPathResolverContext());
        scene->update(time);
        edits->isUnread = false;
        timings["sync"] += watch.lap();
    }

    /// Reads all that the next commit needs, and leaves the scene alone, which another thread may be tracing.
    void readEdit() noexcept {
        if (!delegate) return;
        try {
            const auto listening = diagnostics.listen();
            read();
            task->draws = false;
            run();
        } catch (const std::exception&) {
            // The next update meets the same fault, and reports it.
            edits->isUnread = true;
        }
    }

    void run() {
        const ArResolverContextBinder binder(stage->GetPathResolverContext());
        HdTaskSharedPtrVector tasks{task};
        HdEngine().Execute(index.get(), &tasks);
    }

    void startHydra() {
        PlugRegistry::GetInstance().RegisterPlugins(pluginFolder().string() + "/");
        delegate = HdRendererPluginRegistry::GetInstance().CreateRenderDelegate(TfToken("HdRayloomRendererPlugin"));
        if (!delegate) throw Error("cannot load the Hydra plugin from '{}'", pluginFolder().string());
        index.reset(HdRenderIndex::New(delegate.Get(), {}, kHeadlessInstance));
        index->InsertSceneIndex(scene->index(), SdfPath::AbsoluteRootPath());
        const HdRprimCollection everything(HdTokens->geometry, HdReprSelector(HdReprTokens->smoothHull));
        task = std::make_shared<DrawTask>(delegate->CreateRenderPass(index.get(), everything), defaults.renderTags);
    }

    /// The time that neither Hydra's sync nor the session's commit accounts for counts towards `stageName`.
    /// If it `stops`, the samples so far are enough.
    void execute(const HdRenderPassAovBindingVector& bindings, const char* stageName, bool stops = false) {
        // A GPU takes a quarter of a second to start, which Hydra's first sync can hide. The session reports any
        // failure.
        std::future<std::shared_ptr<Device>> starting;
        if (!delegate) {
            starting = std::async(std::launch::async, openDevice, defaults.options.device);
        }
        read();
        const Stopwatch watch;
        if (!delegate) startHydra();
        task->watch = watch;
        edits->isUncommitted = false;
        if (cameraPath) session().setCameraPath(*cameraPath);
        const double before = sessionTotal();
        Options options = defaults.options;
        if (stops) options.samples = 1;
        writeSettings(options, *delegate.Get());
        task->state->SetAovBindings(bindings);
        task->draws = true;
        run();
        timings["sync"] += task->syncTime;
        timings[stageName] += task->watch.lap() - (sessionTotal() - before);
        if (!session().isRendering()) throwIfFailed();
    }

    double sessionTotal() const {
        double total = 0;
        for (const auto& [name, milliseconds] : session().timings()) total += milliseconds;
        return total;
    }

    void throwIfFailed() {
        const std::exception_ptr failure = session().takeFailure();
        if (!failure) return;
        for (const std::string& warning : diagnostics.take()) {
            if (!warning.starts_with(Session::kFailurePrefix)) earlierWarnings.push_back(warning);
        }
        edits->isUncommitted = true;
        std::rethrow_exception(failure);
    }

    /// Returns false if `goesOn` did.
    bool waitForSamples(const std::function<bool(double)>& goesOn) {
        Stopwatch watch;
        bool wanted = true;
        // Naps grow with the wait, so that a quick frame is not held up.
        for (double waited = 0; wanted && session().isRendering();) {
            wanted = !goesOn || goesOn(session().progress());
            const double nap = clamp(waited / 16, 0.02, 1.0);
            std::this_thread::sleep_for(std::chrono::duration<double, std::milli>(nap));
            waited += nap;
        }
        session().stopRendering();
        timings["render"] += watch.lap();
        throwIfFailed();
        return wanted;
    }

    /// Points the task at the view's camera.
    void aim() {
        // Later edits are left to the pass, which must see the old positions first if there is to be motion.
        if (!delegate) execute({}, "sync");
        PassState& state = *task->state;
        task->camera = view->camera.empty() ? SdfPath() : StageScene::cameraId(SdfPath(view->camera));
        if (view->camera.empty() && !state.freeCamera) {
            Geometry& geometry = session().scene()->geometry();
            state.freeCamera = frameBounds(session().stage().isZUp(), geometry.bounds(geometry.origin()),
                                           geometry.origin(), view->size);
        }
        state.SetFraming(framingOf(defaults, view->size));
        state.SetOverrideWindowPolicy(defaults.conform);
    }

    const RenderPass& pass() const { return static_cast<const RenderPass&>(*task->pass); }
};

Stage::Stage(const std::filesystem::path& file)
    : parts_(std::make_unique<Parts>([&](Diagnostics& diagnostics) { return openStage(file, diagnostics); })) {}

Stage::Stage(Cached id) : parts_(std::make_unique<Parts>([&](Diagnostics&) { return findStage(id); })) {}

Stage::~Stage() {
    // A child of `fork` would wait for ever for threads that only its parent has.
    if (parts_->process.isInherited()) std::ignore = parts_.release();
}

Options& Stage::options() { return parts_->defaults.options; }

std::string Stage::productName(double frame) const {
    const auto listening = parts_->diagnostics.listen();
    VtValue name;
    if (parts_->defaults.productName) parts_->defaults.productName.Get(&name, frame);
    return valueOr(name, std::string());
}

std::set<std::filesystem::path> Stage::inputFiles() const {
    // What is wrong with a path is reported where it is used.
    Diagnostics ignored;
    const auto listening = ignored.listen();
    return filesOf(parts_->stage);
}

std::vector<std::string> Stage::cameras() const {
    const auto held = parts_->edits->lock();
    const auto listening = parts_->diagnostics.listen();
    parts_->read();
    std::vector<std::string> paths;
    for (const SdfPath& path : parts_->scene->cameras()) paths.push_back(path.GetString());
    return paths;
}

std::optional<std::pair<double, double>> Stage::frameRange() const {
    if (!parts_->stage->HasAuthoredTimeCodeRange()) return {};
    return std::pair(parts_->stage->GetStartTimeCode(), parts_->stage->GetEndTimeCode());
}

View Stage::setView(const ViewRequest& request) {
    Parts& parts = *parts_;
    const auto held = parts.edits->lock();
    const auto listening = parts.diagnostics.listen();
    parts.read();
    const View view = chooseView(parts.stage, parts.defaults, parts.scene->cameras(), request, parts.time);
    parts.view = view;
    if (parts.task) parts.task->state->freeCamera.reset();
    if (request.isOneOfMany) return view;
    parts.cameraPath = cameraPathOf(parts.stage, view);
    for (const std::string& warning : findUnrendered(parts.stage, parts.defaults, view, parts.scene->hasMotion()))
        parts.diagnostics.add(warning);
    return view;
}

void Stage::setFrame(double frame) {
    const auto held = parts_->edits->lock();
    parts_->time = frame;
    parts_->edits->isUnread = parts_->edits->isUncommitted = true;
    ++options().frame;
}

void Stage::update() {
    const auto held = parts_->edits->lock();
    const auto listening = parts_->diagnostics.listen();
    parts_->execute({}, "sync");
}

bool Stage::updateIfStale() {
    const auto held = parts_->edits->lock();
    const bool isStale = parts_->edits->isUncommitted || parts_->session().updateStudioLight();
    if (isStale) update();
    return isStale;
}

Camera Stage::aim() {
    Parts& parts = *parts_;
    const auto held = parts.edits->lock();
    const auto listening = parts.diagnostics.listen();
    const View view = parts.view ? *parts.view : setView({});
    parts.aim();
    parts.execute({}, "sync");
    const PassState& state = *parts.task->state;
    if (!view.camera.empty()) {
        parts.session().lookFrom(Viewpoint::of(state.GetWorldToViewMatrix().GetInverse(), state.GetProjectionMatrix(),
                                               GfVec2d(view.size.width, view.size.height)));
    }
    if (parts.session().hasEdits()) parts.execute({}, "sync");
    return cameraOf(state, options().depthOfField);
}

Image Stage::render(std::span<const Aov> outputs, const std::function<bool(double)>& goesOn) {
    if (outputs.empty()) throw Error("a picture needs at least one output");
    Parts& parts = *parts_;
    const auto held = parts.edits->lock();
    const auto listening = parts.diagnostics.listen();
    // Should `goesOn` throw.
    const ScopeExit stop([&] { parts.delegate ? parts.session().stopRendering() : void(); });
    const View view = parts.view ? *parts.view : setView({});
    parts.aim();

    std::map<Aov, RenderBuffer> buffers;
    HdRenderPassAovBindingVector bindings;
    for (const Aov aov : outputs) {
        HdRenderPassAovBinding& binding = bindings.emplace_back();
        binding.aovName = nameOf(aov);
        binding.renderBuffer =
            &buffers.try_emplace(aov, SdfPath::AbsoluteRootPath().AppendChild(binding.aovName)).first->second;
        if (aov == Aov::Depth) binding.clearValue = kInfinity;
        if (!binding.renderBuffer->Allocate(
                GfVec3i(static_cast<int>(view.size.width), static_cast<int>(view.size.height), 1),
                describeAov(binding.aovName).format, false)) {
            throw OutOfMemory("out of memory for a picture of {}x{}", view.size.width, view.size.height);
        }
    }
    parts.execute(bindings, "render");
    for (bool wanted = true; wanted && !parts.pass().IsConverged();) {
        wanted = parts.waitForSamples(goesOn);
        parts.execute(bindings, "read", !wanted);
    }

    const FrameRenderer& renderer = *parts.pass().renderer();
    Image picture{view.size.width, view.size.height, {}, renderer.sampleCount(), renderer.noise(), renderer.stats()};
    for (auto& [aov, buffer] : buffers) picture.outputs[aov] = buffer.takeTopRowFirst();
    return picture;
}

const std::shared_ptr<SceneStore>& Stage::sharedScene() const {
    if (!parts_->session().scene()) throw Error("the stage has no scene yet");
    return parts_->session().scene();
}

bool Stage::usesStudioLight() const { return parts_->session().usesStudioLight(); }
size_t Stage::refinementCount() const { return parts_->session().refinementCount(); }

std::string Stage::pathOf(uint32_t prim) const { return parts_->session().prims().paths()[prim].GetString(); }

std::map<uint32_t, std::string> Stage::objectPaths() const {
    const std::span<const SdfPath> all = parts_->session().prims().paths();
    std::map<uint32_t, std::string> paths;
    for (uint32_t id = 0; id < all.size(); ++id) {
        if (!all[id].IsEmpty()) paths.emplace_hint(paths.end(), id, all[id].GetString());
    }
    return paths;
}

std::map<uint32_t, std::set<std::string>> Stage::materialPaths() const {
    Session& session = parts_->session();
    std::map<uint32_t, std::set<std::string>> paths;
    for (const auto& [id, path] : session.materials().pathsById())
        paths[id].insert(session.paths().of(path).GetString());
    return paths;
}

std::vector<std::string> Stage::takeWarnings() {
    std::vector<std::string> warnings = std::exchange(parts_->earlierWarnings, {});
    std::ranges::move(parts_->diagnostics.take(), std::back_inserter(warnings));
    return folded(warnings);
}

std::map<std::string, double> Stage::timings() const {
    std::map<std::string, double> all = parts_->timings;
    if (parts_->delegate) all.insert(parts_->session().timings().begin(), parts_->session().timings().end());
    return all;
}

}  // namespace rayloom::usd
