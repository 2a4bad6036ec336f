// What a render of a USD file to picture files is asked. The command line and Python ask in the same words.
#pragma once

#include "rayloom/job/tone.h"
#include "rayloom/usd/stage/stage.h"

namespace CLI {
class App;
}

namespace rayloom::job {

/// Options that are wrong, or do not go together.
class UsageError : public BadArgument {
public:
    using BadArgument::BadArgument;
};

/// What `render` and `info` share. What is unset comes from the stage, or from the defaults.
struct SceneRequest {
    std::filesystem::path file;
    std::optional<std::string> device;
    std::optional<int> refineLevel;
    bool strict = false;

    void applyTo(usd::Options& options) const {
        options.device = device.value_or(options.device);
        options.refineLevel = refineLevel.value_or(options.refineLevel);
    }

    /// With `--strict`, throws if there are any warnings.
    void checkStrict(size_t warnings) const {
        if (strict && warnings > 0)
            throw Error("'{}' has {} warning{}, and --strict is set", file.string(), warnings,
                        warnings == 1 ? "" : "s");
    }
};

struct FrameRange {
    double first, last, step;

    size_t count() const { return static_cast<size_t>(std::floor((last - first) / step + 1e-6)) + 1; }
    double at(size_t index) const { return first + step * static_cast<double>(index); }
};

struct RenderRequest {
    SceneRequest scene;
    /// `####` takes the frame's number.
    std::string output;
    usd::ViewRequest view;
    std::optional<std::string> mode;
    std::optional<int> samples, bounces, seed, supersampling;
    std::optional<float> timeLimit, noise;
    Tone tone;
    std::optional<FrameRange> frames;
    std::vector<Aov> aovs;
    bool skipsExisting = false;
};

void addSceneOptions(CLI::App& command, SceneRequest& request);
void addRenderOptions(CLI::App& command, RenderRequest& request);
/// From the words that would follow `rayloom render`.
RenderRequest parseRenderRequest(std::vector<std::string> words);

}  // namespace rayloom::job
