#include <fmt/ranges.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <future>
#include <indicators/progress_bar.hpp>
#include <iostream>

#include "rayloom/cli/commands.h"
#include "rayloom/device/cpu_fallback.h"
#include "rayloom/job/output_file.h"
#include "rayloom/job/render_job.h"
#include "rayloom/util/stopwatch.h"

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

/// With a progress bar, if there is a terminal to show it on.
usd::Image renderFrame(job::RenderJob& work, double frame) {
    namespace option = indicators::option;
    std::optional<indicators::ProgressBar> bar;
    if (isatty(STDERR_FILENO) != 0) {
        bar.emplace(option::BarWidth{40}, option::ShowPercentage{true}, option::ShowElapsedTime{true},
                    option::ShowRemainingTime{true}, option::Stream{std::cerr});
        bar->set_progress(0);
    }
    usd::Image picture = work.render(frame, [&](double progress) {
        if (const auto percent = static_cast<size_t>(progress * 100); bar && percent > bar->current())
            bar->set_progress(percent);
        return interrupted == 0;
    });
    if (bar && !bar->is_completed()) interrupted != 0 ? bar->mark_as_completed() : bar->set_progress(100);
    return picture;
}

std::string describeStop(const usd::Options& options) {
    if (options.mode == "preview") return "as a preview";
    std::vector<std::string> limits;
    if (options.samples < int{StopRule::kMostSamples}) limits.push_back(fmt::format("at {} spp", options.samples));
    if (options.timeLimit > 0) limits.push_back(fmt::format("for {:g} s", options.timeLimit));
    if (options.noise > 0) limits.push_back(fmt::format("to a noise of {:g}", options.noise));
    return limits.empty() ? "until stopped" : fmt::to_string(fmt::join(limits, " or "));
}

void reportWarnings(usd::Stage& stage, const job::SceneRequest& request) {
    const std::vector<std::string> warnings = stage.takeWarnings();
    for (const std::string& warning : warnings) fmt::print(stderr, "rayloom: warning: {}\n", warning);
    request.checkStrict(warnings.size());
}

void announce(usd::Stage& stage, const usd::View& view) {
    const DeviceInfo& device = stage.scene().device().info();
    fmt::print(stderr, "Rendering {}x{} {} on {} ({})\n", view.size.width, view.size.height,
               describeStop(stage.options()), device.id, device.name);
    if (const auto fallback = cpuFallbackOf(stage.options().device, device))
        fmt::print(stderr, "{}.\n", fallback->message());
    if (view.camera.empty()) fmt::print(stderr, "The stage has no camera, so the whole scene is framed.\n");
    if (stage.usesStudioLight()) fmt::print(stderr, "The stage has no light, so a studio light is added.\n");
}

/// CUDA's driver takes longer to start than most stages take to open. Listing the devices makes no context.
std::future<std::vector<DeviceInfo>> startDriver(const job::SceneRequest& request) {
    usd::Options asked;
    usd::applyOptions(request.options, asked);
    if (asked.device == "cpu") return {};
    return std::async(std::launch::async, listDevices);
}

}  // namespace

void render(const job::RenderRequest& request, const std::filesystem::path& statsFile) {
    Stopwatch total;
    [[maybe_unused]] const auto driver = startDriver(request.scene);
    job::RenderJob work(request);
    const std::vector<double> frames = work.pendingFrames(statsFile);
    if (frames.empty()) return fmt::print(stderr, "Every file is there already.\n");

    usd::Stage& stage = work.stage();
    work.load();
    stage.scene().device().setProfiling(!statsFile.empty());
    reportWarnings(stage, request.scene);
    catchInterrupt();
    announce(stage, work.view());

    // Quick frames take longer to encode than to render, so several are written behind the one in work.
    constexpr size_t kMostBytesBehind = size_t{1} << 30;
    const size_t frameBytes =
        size_t{work.view().size.width} * work.view().size.height * sizeof(Vec4) * work.request().aovs.size();
    const size_t mostBehind = min<size_t>(kMostBytesBehind / frameBytes, tbb::this_task_arena::max_concurrency());
    std::deque<std::future<void>> behind;
    double writing = 0;
    nlohmann::ordered_json last;
    for (const double frame : frames) {
        Stopwatch watch;
        usd::Image picture = renderFrame(work, frame);
        reportWarnings(stage, request.scene);
        last = {{"width", picture.width},     {"height", picture.height},
                {"spp", picture.samples},     {"frames", frames.size()},
                {"rays", picture.stats.rays}, {"spoiled_samples", picture.stats.spoiledSamples}};
        if (picture.noise) last["noise"] = *picture.noise;

        const bool isCut = interrupted != 0;
        const bool isQuick = watch.lap() < 1000 && !isCut && frame != frames.back();
        const std::filesystem::path file = work.outputFor(frame);
        const bool stopsEarly = stage.options().timeLimit > 0 || stage.options().noise > 0 || isCut;
        const std::string note = stopsEarly ? fmt::format(" ({} spp)", picture.samples) : "";
        behind.push_back(
            std::async(std::launch::async, [file, note, isCut, encode = work.encoder(frame, std::move(picture))] {
                job::writeFile(file, encode() + (isCut ? job::kUnfinished : ""));
                fmt::print(stderr, "Wrote {}{}\n", file.string(), note);
            }));
        for (; behind.size() > (isQuick ? mostBehind : 0); behind.pop_front()) behind.front().get();
        writing += watch.lap();
        if (isCut || (!isQuick && interrupted != 0))
            throw Error("interrupted: '{}' has the picture so far", file.string());
    }
    if (statsFile.empty()) leave();

    nlohmann::ordered_json stats = describe(stage.scene());
    const bvh::BuildCounts& builds = stage.scene().geometry().bvh().counts();
    stats["picture"] = last;
    stats["builds"] = {{"blas_builds", builds.blasBuilds},
                       {"blas_refits", builds.blasRefits},
                       {"tlas_builds", builds.tlasBuilds},
                       {"tlas_refits", builds.tlasRefits}};
    stats["stages_ms"] = stage.timings();
    stats["stages_ms"]["write"] = writing;
    stats["total_ms"] = total.lap();
    stats["kernels_ms"] = stage.scene().device().takeProfile();
    job::writeFile(statsFile, toText(stats, 2) + "\n");
    leave();
}

}  // namespace rayloom::cli
