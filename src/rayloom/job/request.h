// What a render of a USD file to picture files is asked. The command line and Python ask by the same names.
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

/// What `render` and `info` share.
struct SceneRequest {
    std::filesystem::path file;
    /// Those of `usd::Options` that were given. The rest come from the stage, or from the defaults.
    OptionValues options;
    bool strict = false;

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
    Tone tone;
    std::optional<FrameRange> frames;
    std::vector<Aov> aovs;
    bool skipsExisting = false;
};

/// Both add the scene's file and their flags to a command, which then fills `arguments`.
void addSceneOptions(CLI::App& command, OptionValues& arguments);
void addRenderOptions(CLI::App& command, OptionValues& arguments);
/// From the words that would follow `rayloom render`.
OptionValues parseRenderArguments(std::vector<std::string> words);

/// The keywords that `makeRequest` takes.
std::vector<std::string> requestKeywords();
/// Checks what the command line or Python was given.
RenderRequest makeRequest(const OptionValues& arguments);

}  // namespace rayloom::job
