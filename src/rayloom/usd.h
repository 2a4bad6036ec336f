// Scenes from OpenUSD. Link `rayloom::usd`.
#pragma once

#include <filesystem>

#include "rayloom/rayloom.h"

namespace rayloom {

namespace usd {
class Stage;
}

struct OpenOptions {
    static constexpr int kAutoRefine = -1;

    std::string device = "auto";
    /// By default, the stage's first frame.
    std::optional<double> time;
    // What is unset of these two comes from the stage's render settings.
    /// Levels of subdivision, or `kAutoRefine`, the default.
    std::optional<int> refineLevel;
    /// Whether the camera sees the lights that do not say. By default it does not.
    std::optional<bool> visibleLights;
};

/// What `UsdUtilsStageCache::Get().Insert(stage).ToLongInt()` gives.
enum class StageCacheId : int64_t {};

/// A scene that follows a stage: each commit brings in the edits of its layers, and the time. You can add to it, and
/// move or mask the stage's objects, but only the stage can remove them or change their materials.
class UsdScene : public Scene {
public:
    // Both commit.
    explicit UsdScene(const std::filesystem::path& file, const OpenOptions& options = {});
    explicit UsdScene(StageCacheId stage, const OpenOptions& options = {});

    void setTime(double time);
    /// The first and last frames, if the stage gives them.
    std::optional<std::pair<double, double>> frameRange() const;

    std::vector<std::string> cameras() const;
    /// By path or name, for a picture of this size. With no name, that of the command line. Commits.
    Camera camera(const std::string& name, uint32_t width, uint32_t height);

    /// Empty for an object that is not the stage's. It leads through native instances. A point instancer's
    /// instances share that of their prototype.
    std::string pathOf(ObjectId object) const;
    /// Those of a prim and of all below it.
    std::vector<ObjectId> objectsUnder(const std::string& path) const;

    /// Everything that was left out or is not supported, since the last call. Each names a prim or a file.
    std::vector<std::string> takeWarnings();

private:
    explicit UsdScene(std::shared_ptr<usd::Stage> stage);

    std::shared_ptr<usd::Stage> stage_;
};

}  // namespace rayloom
