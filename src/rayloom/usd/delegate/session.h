#pragma once

#include <pxr/imaging/hd/renderDelegate.h>
#include <pxr/imaging/hd/renderThread.h>

#include <unordered_set>

#include "rayloom/usd/delegate/budget.h"
#include "rayloom/usd/delegate/material_library.h"
#include "rayloom/usd/delegate/options.h"
#include "rayloom/usd/delegate/warnings.h"

namespace rayloom::usd {

class LightPrim;

/// Which prims a render pass draws.
struct PassFilter {
    TfTokenVector tags;
    SdfPathVector roots, excluded;
    /// Hydra's count of changes to prims' tags.
    unsigned tagVersion = 0;

    bool admits(const HdRprim& prim) const;
    bool operator==(const PassFilter&) const = default;
};

/// What a delegate's prims and passes share: the scene, the edits that wait for it, and the thread
/// that renders it. The scene and its device are used by one thread at a time: whoever touches them
/// calls `stopRendering` first.
class Session final : public HdRenderParam {
public:
    /// Starts the warning that reports a failure.
    static constexpr const char* kFailurePrefix = "Rayloom cannot render: ";

    Session();
    ~Session() override;

    /// Thread-safe.
    void enqueue(Shape* shape);
    void enqueue(LightPrim* light);
    void remove(Shape* shape);
    void remove(LightPrim* light);

    bool hasEdits() const { return !dirtyShapes_.empty() || !dirtyLights_.empty(); }
    /// Takes all waiting edits into the scene, and commits it.
    void commit(const Options& options, const PassFilter& filter);

    /// Adds samples on the render thread until the rule is met. `renderer` must last until it stops.
    void startRendering(FrameRenderer& renderer, const StopRule& rule);
    void stopRendering();
    bool isRendering() { return thread_.IsRendering(); }
    /// Both are thread-safe. Progress goes from 0 to 1.
    uint32_t samplesDone() const { return samplesDone_; }
    double progress() const { return progress_; }

    /// Runs `work`. If it throws, the host hears of it once, and the error is kept for `takeFailure`. Thread-safe.
    void guarded(const std::function<void()>& work);
    std::exception_ptr takeFailure();

    /// Null until the first commit. A change of device replaces it.
    const std::shared_ptr<SceneStore>& scene() const { return scene_; }
    const Options& options() const { return options_; }
    const PassFilter& filter() const { return filter_; }
    MaterialLibrary& materials() { return materials_; }
    StagePaths& paths() { return paths_; }
    Warnings& warnings() { return warnings_; }
    /// By the object ids that pictures report, which are given out in an order that repeats, unlike Hydra's. Null for a
    /// prim that is gone.
    std::span<const HdRprim* const> numberedPrims() const { return numberedPrims_; }
    uint32_t number(const HdRprim& prim);
    /// Milliseconds spent so far on each stage of commits.
    const std::map<std::string, double>& timings() const { return timings_; }

    /// For the name of a light-linking collection; an empty one is everything.
    LinkGroup linkGroup(const TfToken& category);
    Membership membership(const TfTokenVector& categories);

private:
    void adopt(const Options& options, const PassFilter& filter);
    void noteProgress();
    template <class Kind> void fail(const std::string& message);

    Options options_;
    PassFilter filter_;
    std::shared_ptr<SceneStore> scene_;
    MaterialLibrary materials_;
    Budget budget_;
    StagePaths paths_;
    Warnings warnings_{paths_};
    std::vector<const HdRprim*> numberedPrims_;
    std::map<TfToken, LinkGroup> linkGroups_;
    std::map<std::string, double> timings_;

    std::mutex mutex_;
    std::unordered_set<Shape*> shapes_, dirtyShapes_;
    std::unordered_set<LightPrim*> lights_, dirtyLights_;

    std::exception_ptr failure_;
    std::string lastReported_;
    FrameRenderer* renderer_ = nullptr;
    StopRule rule_;
    std::atomic<uint32_t> samplesDone_ = 0;
    std::atomic<double> progress_ = 0;
    HdRenderThread thread_;
};

}  // namespace rayloom::usd
