#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>
#include <indicators/progress_bar.hpp>
#include <iostream>

#include "rayloom/cli/commands.h"
#include "rayloom/cli/image_encoding.h"
#include "rayloom/cli/output_file.h"
#include "rayloom/device/stopwatch.h"

namespace rayloom::cli {
namespace {

std::atomic<int> interrupted = 0;

/// The first Ctrl-C ends the frame early, and a second one the program. One that the parent ignores stays ignored.
void catchInterrupt() {
    struct sigaction action{};
    sigaction(SIGINT, nullptr, &action);
    if (action.sa_handler == SIG_IGN) return;
    action.sa_handler = [](int) { interrupted = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(SIGINT, &action, nullptr);
}

/// Puts the frame's number in place of the last run of '#' in the file's name, padded to its length.
std::filesystem::path outputFor(const std::filesystem::path& pattern, double frame) {
    std::string name = pattern.filename().string();
    const size_t last = name.find_last_of('#');
    if (last == std::string::npos) return pattern;
    const size_t first = name.find_last_not_of('#', last) + 1;
    const size_t width = last + 1 - first;
    const bool whole = std::fabs(frame - std::round(frame)) < 1e-6;
    const std::string number =
        whole ? fmt::format("{:0{}}", std::llround(frame), width) : fmt::format("{:0{}.3f}", frame, width + 4);
    return pattern.parent_path() / name.replace(first, width, number);
}

/// Returns whether the output is an EXR file.
bool checkOutputName(const RenderRequest& request) {
    std::string extension = std::filesystem::path(request.output).extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (extension != ".exr" && extension != ".png")
        throw UsageError(fmt::format("the output '{}' must end in .exr or .png", request.output));
    if (extension == ".png" && std::ranges::any_of(request.aovs, [](Aov aov) { return aov != Aov::Color; })) {
        throw UsageError("--aov needs an .exr output: a PNG holds only colour");
    }
    if (extension == ".exr" && request.tone != Tone{})
        throw UsageError("--exposure and --tone need a .png output: an EXR file stays linear");
    if (request.frames && request.frames->count() > 1 && outputFor(request.output, 0) == request.output) {
        throw UsageError(fmt::format("the output '{}' needs #### in its name, or each frame would replace the last",
                                     request.output));
    }
    return extension == ".exr";
}

std::map<std::string, std::string> idTables(const hydra::Stage& stage, const hydra::Picture& picture) {
    const auto asJson = [](const auto& pathsById) {
        nlohmann::json table = nlohmann::json::object();
        for (const auto& [id, paths] : pathsById) table[std::to_string(id)] = paths;
        return table.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    };
    std::map<std::string, std::string> tables;
    if (picture.outputs.contains(Aov::Object)) tables["rayloom:objects"] = asJson(stage.objectPaths());
    if (picture.outputs.contains(Aov::Material)) tables["rayloom:materials"] = asJson(stage.materialPaths());
    return tables;
}

/// With a progress bar, if there is a terminal to show it on.
hydra::Picture renderFrame(hydra::Stage& stage, std::span<const Aov> aovs) {
    namespace option = indicators::option;
    std::optional<indicators::ProgressBar> bar;
    if (isatty(STDERR_FILENO) != 0) {
        bar.emplace(option::BarWidth{40}, option::ShowPercentage{true}, option::ShowElapsedTime{true},
                    option::ShowRemainingTime{true}, option::Stream{std::cerr});
        bar->set_progress(0);
    }
    hydra::Picture picture = stage.render(aovs, [&](double progress) {
        if (const auto percent = static_cast<size_t>(progress * 100); bar && percent > bar->current())
            bar->set_progress(percent);
        return interrupted == 0;
    });
    if (bar && !bar->is_completed()) interrupted != 0 ? bar->mark_as_completed() : bar->set_progress(100);
    return picture;
}

void applyTo(hydra::Options& options, const RenderRequest& request) {
    request.scene.applyTo(options);
    options.mode = request.mode.value_or(options.mode);
    // Whoever asks for a time or a noise does not want to be stopped by a count that they did not give.
    options.samples =
        request.samples.value_or(request.timeLimit || request.noise ? int{StopRule::kMostSamples} : options.samples);
    options.timeLimit = request.timeLimit.value_or(options.timeLimit);
    options.noise = request.noise.value_or(options.noise);
    options.bounces = request.bounces.value_or(options.bounces);
    options.seed = request.seed.value_or(options.seed);
}

std::string describeStop(const hydra::Options& options) {
    std::vector<std::string> limits;
    if (options.samples < int{StopRule::kMostSamples}) limits.push_back(fmt::format("at {} spp", options.samples));
    if (options.timeLimit > 0) limits.push_back(fmt::format("for {:g} s", options.timeLimit));
    if (options.noise > 0) limits.push_back(fmt::format("to a noise of {:g}", options.noise));
    return limits.empty() ? "until stopped" : fmt::to_string(fmt::join(limits, " or "));
}

void reportWarnings(hydra::Stage& stage, const SceneRequest& request) {
    const std::vector<std::string> warnings = stage.takeWarnings();
    for (const std::string& warning : warnings) fmt::print(stderr, "rayloom: warning: {}\n", warning);
    request.checkStrict(warnings.size());
}

void announce(hydra::Stage& stage, const hydra::View& view) {
    const DeviceInfo& device = stage.scene().device().info();
    fmt::print(stderr, "Rendering {}x{} {} on {} ({})\n", view.size.width, view.size.height,
               describeStop(stage.options()), device.id, device.name);
    if (view.camera.empty()) fmt::print(stderr, "The stage has no camera, so the whole scene is framed.\n");
    if (stage.hasNeutralDome()) fmt::print(stderr, "The stage has no light, so a neutral dome is added.\n");
}

}  // namespace

void render(RenderRequest request) {
    Stopwatch total;
    if (!request.output.empty()) checkOutputName(request);
    hydra::Stage stage(request.scene.file);
    if (request.output.empty()) request.output = stage.productName();
    if (request.output.empty()) throw UsageError("-o is required: the stage has no RenderProduct that names an output");
    const bool isExr = checkOutputName(request);

    hydra::Options& options = stage.options();
    applyTo(options, request);
    const double start = stage.frameRange().value_or(std::pair(0.0, 0.0)).first;
    const FrameRange frames = request.frames.value_or(FrameRange{start, start, 1});
    if (request.frames) stage.setFrame(frames.first);
    const hydra::View view = stage.setView(request.view);
    for (size_t index = 0; index < frames.count(); ++index) checkWritable(outputFor(request.output, frames.at(index)));
    if (!request.stats.empty()) checkWritable(request.stats);

    stage.update();
    stage.scene().device().setProfiling(!request.stats.empty());
    reportWarnings(stage, request.scene);
    catchInterrupt();
    announce(stage, view);

    request.aovs.push_back(Aov::Color);
    const bool wantsMotion = std::ranges::count(request.aovs, Aov::Motion) > 0;
    double writing = 0;
    nlohmann::ordered_json last;
    for (size_t index = 0; index < frames.count(); ++index) {
        const double frame = frames.at(index);
        if (wantsMotion && (index == 0 || frames.step != 1)) {
            stage.setFrame(frame - 1);
            stage.render(std::array{Aov::Motion});
        }
        if (request.frames || wantsMotion) stage.setFrame(frame);
        const hydra::Picture picture = renderFrame(stage, request.aovs);
        reportWarnings(stage, request.scene);

        Stopwatch watch;
        const std::filesystem::path file = outputFor(request.output, frame);
        writeFile(file, isExr ? encodeExr(picture, idTables(stage, picture)) : encodePng(picture, request.tone));
        writing += watch.lap();
        const bool stopsEarly = options.timeLimit > 0 || options.noise > 0 || interrupted != 0;
        fmt::print(stderr, "Wrote {}{}\n", file.string(), stopsEarly ? fmt::format(" ({} spp)", picture.samples) : "");
        if (interrupted != 0) throw Error(fmt::format("interrupted: '{}' has the picture so far", file.string()));
        last = {{"width", picture.width},     {"height", picture.height},
                {"spp", picture.samples},     {"frames", frames.count()},
                {"rays", picture.tally.rays}, {"spoiled_samples", picture.tally.spoiledSamples}};
        if (picture.noise) last["noise"] = *picture.noise;
    }
    if (request.stats.empty()) return;

    nlohmann::ordered_json stats = describe(stage.scene());
    const bvh::BuildCounts& builds = stage.scene().geometry().trees().counts();
    stats["picture"] = last;
    stats["builds"] = {{"blas_builds", builds.meshBuilds},
                       {"blas_refits", builds.meshRefits},
                       {"tlas_builds", builds.topBuilds},
                       {"tlas_refits", builds.topRefits}};
    stats["stages_ms"] = stage.timings();
    stats["stages_ms"]["write"] = writing;
    stats["total_ms"] = total.lap();
    stats["kernels_ms"] = stage.scene().device().takeProfile();
    writeFile(request.stats, toText(stats, 2) + "\n");
}

}  // namespace rayloom::cli
