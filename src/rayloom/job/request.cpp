#include "rayloom/job/request.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <regex>

#include "rayloom/job/image_encoding.h"

namespace rayloom::job {
namespace {

usd::Size parseSize(const std::string& text) {
    std::smatch parts;
    if (!std::regex_match(text, parts, std::regex(R"((\d{1,9})[xX](\d{1,9}))")))
        throw CLI::ValidationError("--size", "'" + text + "' is not WxH, as in 1920x1080");
    const usd::Size size{static_cast<uint32_t>(std::stoul(parts[1])), static_cast<uint32_t>(std::stoul(parts[2]))};
    try {
        RenderSettings{.width = size.width, .height = size.height}.validate();
    } catch (const Error& error) {
        throw CLI::ValidationError("--size", error.what());
    }
    return size;
}

FrameRange parseFrames(const std::string& text) {
    constexpr double kMostFrames = 1e6;
    const std::string number = R"((-?\d{1,9}(?:\.\d{1,9})?))";
    std::smatch parts;
    if (!std::regex_match(text, parts, std::regex(number + "(?::" + number + "(?::" + number + ")?)?"))) {
        throw CLI::ValidationError("--frames", "'" + text + "' is not A, A:B or A:B:STEP");
    }
    const FrameRange range{std::stod(parts[1]), std::stod(parts[parts[2].matched ? 2 : 1]),
                           parts[3].matched ? std::stod(parts[3]) : 1};
    const double steps = (range.last - range.first) / range.step;
    if (std::fabs(range.step) < 1e-3 || steps < 0 || steps >= kMostFrames) {
        throw CLI::ValidationError("--frames",
                                   "'" + text + "' must get from A to B in under a million steps of at least 0.001");
    }
    return range;
}

/// `CLI::Range` lets "nan" through.
CLI::Validator finiteWithin(double least, double most) {
    return {[=](const std::string& text) {
                const double value = std::strtod(text.c_str(), nullptr);
                return value >= least && value <= most
                           ? std::string()
                           : fmt::format("'{}' is not a number from {:g} to {:g}", text, least, most);
            },
            ""};
}

}  // namespace

void addSceneOptions(CLI::App& command, SceneRequest& request) {
    const auto checkDevice = [](const std::string& id) {
        return std::regex_match(id, std::regex(R"(auto|cpu|cuda(:\d+)?)"))
                   ? std::string()
                   : "'" + id + "' is not auto, cpu, cuda or cuda:N";
    };
    command.add_option("scene", request.file, "A .usd, .usda, .usdc or .usdz file")->required();
    command.add_option("--device", request.device, "auto (a GPU if there is one), cpu, cuda or cuda:N")
        ->check(checkDevice);
    command.add_option("--refine", request.refineLevel, "Levels of subdivision [0]")
        ->check(CLI::Range(0, usd::Options::kMostRefineLevel));
    command.add_flag("--strict", request.strict, "Fail if anything in the scene is left out or not supported");
}

void addRenderOptions(CLI::App& command, RenderRequest& request) {
    std::vector<std::string> aovFlags;
    aovFlags.reserve(kAovNames.size());
    for (const AovNames& names : kAovNames) aovFlags.emplace_back(names.flag);
    const auto setAovs = [&](const std::vector<std::string>& flags) {
        for (const std::string& flag : flags)
            request.aovs.push_back(std::ranges::find(kAovNames, flag, &AovNames::flag)->aov);
    };

    addSceneOptions(command, request.scene);
    command.add_option("-o,--output", request.output, "An .exr or .png file; #### takes the frame number");
    command.add_option("--camera", request.view.camera, "A camera's path or name [the stage's]");
    command
        .add_option_function<std::string>(
            "--size", [&](const std::string& text) { request.view.size = parseSize(text); },
            "Pixels [the stage's, or 1280 on the long side]")
        ->type_name("WxH");
    command.add_option("--spp", request.samples, fmt::format("Samples per pixel [{}]", usd::Options{}.samples))
        ->check(CLI::Range(1, int{StopRule::kMostSamples}));
    command.add_option("--time-limit", request.timeLimit, "Stop each frame after this many seconds of sampling")
        ->check(finiteWithin(1e-6, 1e9));
    command.add_option("--noise", request.noise, "Stop each frame at this estimated relative error, as in 0.05")
        ->check(finiteWithin(1e-6, 1e3));
    command.add_option("--exposure", request.tone.stops, "Stops by which a PNG is brightened [0]")
        ->check(finiteWithin(-64, 64));
    command
        .add_option_function<std::string>(
            "--tone", [&](const std::string& name) { request.tone.curve = kToneCurveNames.at(name); },
            "How a PNG shows what is brighter than white [clip]")
        ->check(CLI::IsMember(kToneCurveNames));
    command.add_option("--bounces", request.bounces, "Most bounces; 1 is direct light only [no limit]")
        ->check(CLI::Range(0, int{RenderSettings::kUnlimitedBounces}));
    command.add_option("--mode", request.mode, "How light is computed [path]")->check(CLI::IsMember(modeNames()));
    command.add_option("--supersample", request.supersampling, "A preview takes N by N points in each pixel [1]")
        ->check(CLI::Range(1, int{RenderSettings::kMostSupersampling}));
    command
        .add_option_function<std::string>(
            "--frames", [&](const std::string& text) { request.frames = parseFrames(text); },
            "Frames to render [the first]")
        ->type_name("A[:B[:STEP]]");
    command
        .add_option_function<std::vector<std::string>>("--aov", setAovs,
                                                       "More channels for an EXR file, with commas between")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::IsMember(aovFlags));
    command.add_option("--seed", request.seed, "The same seed on the same device gives the same file [0]");
    command.add_flag("--skip-existing", request.skipsExisting, "Leave out the frames whose files are there");
}

RenderRequest parseRenderRequest(std::vector<std::string> words) {
    RenderRequest request;
    CLI::App command;
    addRenderOptions(command, request);
    std::ranges::reverse(words);
    try {
        command.parse(words);
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    return request;
}

}  // namespace rayloom::job
