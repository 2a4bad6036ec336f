#pragma once

#include <pxr/imaging/hd/renderDelegate.h>
#include <pxr/imaging/hd/renderThread.h>

#include <unordered_set>

#include "rayloom/usd/session/budget.h"
#include "rayloom/usd/session/followed_stage.h"
#include "rayloom/usd/session/link_groups.h"
#include "rayloom/usd/session/material_library.h"
#include "rayloom/usd/session/options.h"
#include "rayloom/usd/session/prim_table.h"
#include "rayloom/usd/session/refinement.h"
#include "rayloom/usd/session/shared_meshes.h"
#include "rayloom/usd/session/studio_light.h"
#include "rayloom/usd/session/warnings.h"

namespace rayloom::usd {

class PlacedLight;

/// Which prims a render pass draws.
struct PassFilter {
    TfTokenVector tags;
    SdfPathVector roots, excluded;
    /// Hydra's count of changes to prims' tags.
    unsigned tagVersion = 0;

    bool admitsTag(const TfToken& tag) const;
    bool admits(const SdfPath& id, const TfToken& tag) const;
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

    // Hydra's sync calls these. None touches the scene, and the first two are thread-safe.
    void enqueue(Shape* shape);
    void enqueue(PlacedLight* light);
    void retire(std::unique_ptr<Shape> shape);
    void retire(std::unique_ptr<PlacedLight> light);
    /// A host may have several copies of an instanced material, each of which takes one hold.
    void defineMaterial(const SdfPath& path, const Source* source, const VtValue& resource, bool takesHold);
    void releaseMaterial(const SdfPath& path);
    void countCamera(int added);

    /// Follows Hydra's sync, and reads all that is needed of the stage. A commit does not read it.
    void gather();

    /// What a host has set, which counts before the stage's own settings.
    void setSetting(const TfToken& key, const VtValue& value) { settings_[key] = value; }
    Options requestedOptions();
    /// Fits subdivision to a camera over the whole animation, from the next `gather`. An empty path is no camera.
    void setCameraPath(const CameraPath& path);
    /// The same, from the next commit, for a camera whose path is not known. It does nothing beside a path.
    void lookFrom(const Viewpoint& viewpoint);

    bool hasEdits() const { return !dirtyShapes_.empty() || !dirtyLights_.empty() || !retiredShapes_.empty(); }
    /// Takes all waiting edits into the scene, and commits it.
    void commit(const Options& options, const PassFilter& filter);
    /// For after a program has added or removed lights of its own. Returns whether the scene needs a commit.
    bool updateStudioLight();
    bool usesStudioLight() const { return studio_.isOn(); }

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
    FollowedStage& stage() { return stage_; }
    PrimTable& prims() { return prims_; }
    LinkGroups& links() { return links_; }
    SharedMeshes& sharedMeshes() { return sharedMeshes_; }
    const ColorConverter& colors() const { return colors_; }
    const std::optional<CameraPath>& cameraPath() const { return cameraPath_; }
    /// A constant primvar of a material, which the prims that are bound to it inherit. Null if there is none.
    const RawPrimvar* primvarOf(const SdfPath& material, const TfToken& name) const;
    /// How many levels the budget of faces takes off every mesh's own.
    int coarsening() const { return coarsening_; }
    /// How often the present shapes have refined a topology.
    size_t refinementCount() const;
    /// Milliseconds spent so far on each stage of commits.
    const std::map<std::string, double>& timings() const { return timings_; }

private:
    void adopt(const Options& options, const PassFilter& filter);
    void withdrawRetired();
    void chooseCoarsening();
    void decideStudioLight();
    void noteProgress();
    template <class Kind> void fail(const std::string& message);

    Options options_;
    PassFilter filter_;
    std::shared_ptr<SceneStore> scene_;
    MaterialLibrary materials_;
    Budget budget_;
    StagePaths paths_;
    Warnings warnings_{paths_};
    FollowedStage stage_;
    PrimTable prims_;
    LinkGroups links_;
    SharedMeshes sharedMeshes_;
    ColorConverter colors_{options_.colorSpace};
    std::map<TfToken, VtValue> settings_;
    std::map<std::string, double> timings_;

    std::optional<CameraPath> cameraPath_;
    std::optional<Viewpoint> viewpoint_;
    int coarsening_ = 0;

    StudioLight studio_;
    bool wantsStudio_ = false;
    bool studioIsStale_ = true;
    int cameraCount_ = 0;
    struct HeldMaterial {
        int holds = 0;
        RawPrimvars primvars;
    };
    std::map<SdfPath, HeldMaterial> heldMaterials_;
    /// The materials that emit at any time.
    SdfPathSet emissive_;

    std::mutex mutex_;
    std::unordered_set<Shape*> shapes_, subdivided_, unreadShapes_, dirtyShapes_;
    std::unordered_set<PlacedLight*> lights_, unreadLights_, dirtyLights_;
    /// Hydra has removed their prims, and the next commit takes them out of the scene.
    std::vector<std::unique_ptr<Shape>> retiredShapes_;
    std::vector<std::unique_ptr<PlacedLight>> retiredLights_;

    std::exception_ptr failure_;
    std::string lastReported_;
    FrameRenderer* renderer_ = nullptr;
    StopRule rule_;
    std::atomic<uint32_t> samplesDone_ = 0;
    std::atomic<double> progress_ = 0;
    HdRenderThread thread_;
};

}  // namespace rayloom::usd
