// The headless driver: renders a USD file through the same delegate that usdview loads.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include "rayloom/usd/session/options.h"

namespace rayloom::usd {

/// Pixels row by row from the top. Each channel is a float, or an id.
struct Image {
    uint32_t width = 0;
    uint32_t height = 0;
    std::map<Aov, HostBytes> outputs;
    /// How many every pixel has.
    uint32_t samples = 0;
    /// Only with a limit on it.
    std::optional<double> noise;
    RenderStats stats{};

    template <class T> std::span<const T> get(Aov aov) const {
        const HostBytes& bytes = outputs.at(aov);
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }
};

struct Size {
    uint32_t width, height;
};

/// What is unset comes from the stage's RenderSettings, or else from its first camera.
struct ViewRequest {
    /// A prim's path, or the name of a camera.
    std::string camera;
    std::optional<Size> size;
    /// If not, subdivision is fitted to this view over the whole animation.
    bool isOneOfMany = false;
};

struct View {
    /// Empty if the stage has no camera, in which case the whole scene is framed.
    std::string camera;
    Size size;
};

/// The folder that `PXR_PLUGINPATH_NAME` must name for a host to find the plugin.
std::filesystem::path pluginFolder();

class Stage {
public:
    /// Throws if the file cannot be read. Nothing is loaded into a scene yet.
    explicit Stage(const std::filesystem::path& file);
    /// A stage that the host has open, by its id in `UsdUtilsStageCache`.
    enum class Cached : int64_t {};
    explicit Stage(Cached id);
    ~Stage();

    /// These start as the stage's `rayloom:*` render settings, and count from the next update.
    Options& options();
    /// The file that the stage's first RenderProduct names at a frame, if any.
    std::string productName(double frame) const;
    /// Its layers' files, and all that those name.
    std::set<std::filesystem::path> inputFiles() const;
    std::vector<std::string> cameras() const;
    /// The first and last frames, if the stage gives them.
    std::optional<std::pair<double, double>> frameRange() const;

    /// Throws if there is no such camera, or the size is out of range.
    View setView(const ViewRequest& request);
    /// It starts at the first frame.
    void setFrame(double frame);

    /// Brings the scene up to date with the frame, and with any edit of the stage's layers.
    void update();
    /// Returns whether there was anything to do. A program's own lights count, since they replace the studio light.
    bool updateIfStale();
    /// Updates, and gives the view's camera.
    Camera aim();
    /// Updates, and renders until the options say stop. `goesOn` is told often how far that is, from 0 to 1. If it
    /// returns false, the picture so far is returned.
    Image render(std::span<const Aov> outputs, const std::function<bool(double)>& goesOn = {});

    // All below are as of the last update.
    const std::shared_ptr<SceneStore>& sharedScene() const;
    SceneStore& scene() const { return *sharedScene(); }
    bool usesStudioLight() const;
    /// How often the meshes that are there have had their topology subdivided.
    size_t refinementCount() const;
    /// What the ids in a picture stand for.
    std::map<uint32_t, std::string> objectPaths() const;
    std::string pathOf(uint32_t prim) const;
    std::map<uint32_t, std::set<std::string>> materialPaths() const;
    /// Everything that was left out or is not supported, since the last call. Each names a prim or a file.
    std::vector<std::string> takeWarnings();
    /// Milliseconds so far, by stage.
    std::map<std::string, double> timings() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace rayloom::usd
