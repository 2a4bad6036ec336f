// What each subcommand is asked, and does. They throw `Error`, or `UsageError` for flags that do not go together.
#pragma once

#include <nlohmann/json.hpp>

#include "rayloom/cli/tone.h"
#include "rayloom/hydra/stage.h"

namespace rayloom::cli {

class UsageError : public Error {
public:
    using Error::Error;
};

/// What `render` and `info` share. What is unset comes from the stage, or from the defaults.
struct SceneRequest {
    std::filesystem::path file;
    std::optional<std::string> device;
    std::optional<int> refineLevel;
    bool strict = false;

    void applyTo(hydra::Options& options) const {
        options.device = device.value_or(options.device);
        options.refineLevel = refineLevel.value_or(options.refineLevel);
    }

    /// With `--strict`, throws if there are any warnings.
    void checkStrict(size_t warnings) const {
        if (strict && warnings > 0)
            throw Error(fmt::format("'{}' has {} warning{}, and --strict is set", file.string(), warnings,
                                    warnings == 1 ? "" : "s"));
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
    hydra::ViewRequest view;
    std::optional<std::string> mode;
    std::optional<int> samples, bounces, seed;
    std::optional<float> timeLimit, noise;
    Tone tone;
    std::optional<FrameRange> frames;
    std::vector<Aov> aovs;
    std::filesystem::path stats;
};

void render(RenderRequest request);
void info(const SceneRequest& request, bool asJson);
void devices();
/// Replaces this process with usdview.
[[noreturn]] void view(const std::filesystem::path& file, const std::vector<std::string>& usdviewArguments);

/// The device, and the scene's counts and memory.
nlohmann::ordered_json describe(const Scene& scene);

/// Text that is not UTF-8, as a file's name may be, is marked and not refused.
inline std::string toText(const nlohmann::ordered_json& json, int indent = -1) {
    return json.dump(indent, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace rayloom::cli
