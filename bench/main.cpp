// Times Rayloom beside a peer on the same rays, and checks that their hits agree.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "engine.h"
#include "rayloom/cli/output_file.h"
#include "subject.h"

namespace rayloom::bench {
namespace {

/// Rays that graze an edge may go either way, and a peer that is not watertight loses a few.
constexpr double kMostDisagreement = 2e-4;

/// The share of rays with different hits. Where two surfaces coincide, either will do.
double disagreement(const Workload& workload, std::span<const Hit> ours, std::span<const Hit> theirs) {
    size_t count = 0;
    for (size_t i = 0; i < ours.size(); ++i) {
        if (workload.mode == HitMode::Any || !ours[i].found() || !theirs[i].found()) {
            count += ours[i].found() != theirs[i].found() ? 1 : 0;
        } else if (ours[i].object != theirs[i].object || ours[i].triangle != theirs[i].triangle) {
            count += std::fabs(ours[i].t - theirs[i].t) > 1e-5F * (ours[i].t + length(workload.rays[i].origin)) ? 1 : 0;
        }
    }
    return static_cast<double>(count) / static_cast<double>(ours.size());
}

class Benchmark {
public:
    void measure(const Subject& subject) {
        Scene& scene = *subject.scene;
        const bool onGpu = scene.device().isCuda();
        const Geometry::Counts counts = scene.geometry().counts();
        if (scene.geometry().bounds().isEmpty()) throw Error(fmt::format("'{}' has nothing to trace", subject.name));
        scene_ = subject.name;
        ours_ = makeRayloom(scene);
        peer_ = onGpu ? makeVulkan(scene) : makeEmbree(scene);
        fmt::print("\n{}: {} triangles, {} objects, on {}\n{:<16}{:>10}{:>10}{:>9}{:>9}  hits that differ\n", scene_,
                   counts.triangles, counts.objects, scene.device().info().name, "", ours_->name(), peer_->name(), "",
                   "lead");

        const std::vector<Workload> workloads =
            makeWorkloads(scene, subject.camera, onGpu ? 3840 : 960, onGpu ? 2160 : 540);
        const Workload& bounce1 = workloads[1];
        timeBuild("build", [](Engine& engine) { return engine.build(BuildPreset::FastTrace); });
        const double bytesPerTriangle =
            static_cast<double>(scene.geometry().trees().bytes()) / static_cast<double>(counts.triangles);
        for (const Workload& workload : workloads) timeTrace(workload.name, workload);
        timeBuild("build-tlas", std::mem_fn(&Engine::buildTop));

        timeBuild("build-fast", [](Engine& engine) { return engine.build(BuildPreset::FastBuild); });
        timeTrace("bounce1-fast", bounce1);

        ours_->prepareRefit();
        peer_->prepareRefit();
        if (subject.deform) subject.deform();
        timeBuild("refit", std::mem_fn(&Engine::refit));
        timeBuild("refit-tlas", std::mem_fn(&Engine::refitTop));
        if (subject.deform) timeTrace("bounce1-refit", bounce1);
        fmt::print("Rayloom's trees and their triangles take {:.1f} bytes a triangle.\n", bytesPerTriangle);
        std::fflush(stdout);
        ours_.reset();
        peer_.reset();
    }

    void printMeans() const {
        fmt::print("\nRayloom's lead, geometric mean of the scenes\n");
        for (const auto& [workload, leads] : logLeads_) {
            fmt::print("{:<16}{:>9.2f}x\n", workload,
                       std::exp(std::reduce(leads.begin(), leads.end()) / static_cast<double>(leads.size())));
        }
    }

    const nlohmann::ordered_json& results() const { return results_; }
    bool hitsAgree() const { return hitsAgree_; }

private:
    template <class Build> void timeBuild(const std::string& workload, const Build& build) {
        const std::optional<double> theirs = build(*peer_);
        if (!theirs) return;
        const double ours = std::optional<double>(build(*ours_)).value_or(0);
        record(workload, "ms", ours, *theirs, *theirs / ours, "");
    }

    void timeTrace(const std::string& name, const Workload& workload) {
        if (workload.rays.empty()) return;
        const Traced ours = ours_->trace(workload);
        const Traced theirs = peer_->trace(workload);
        const double differing = disagreement(workload, ours.hits, theirs.hits);
        hitsAgree_ &= differing <= kMostDisagreement;
        const double thousands = static_cast<double>(workload.rays.size()) * 1e-3;
        record(name, "Mrays/s", thousands / ours.milliseconds, thousands / theirs.milliseconds,
               theirs.milliseconds / ours.milliseconds, fmt::format("{:.1f} in a million", differing * 1e6));
    }

    void record(const std::string& workload, const char* unit, double ours, double theirs, double lead,
                const std::string& note) {
        for (const auto& [engine, value] : {std::pair(ours_->name(), ours), std::pair(peer_->name(), theirs)}) {
            results_.push_back(
                {{"scene", scene_}, {"workload", workload}, {"engine", engine}, {"value", value}, {"unit", unit}});
        }
        logLeads_[workload].push_back(std::log(lead));
        fmt::print("{:<16}{:>10.5g}{:>10.5g} {:<8}{:>8.2f}x  {}\n", workload, ours, theirs, unit, lead, note);
    }

    std::string scene_;
    std::unique_ptr<Engine> ours_, peer_;
    nlohmann::ordered_json results_ = nlohmann::ordered_json::array();
    std::map<std::string, std::vector<double>> logLeads_;
    bool hitsAgree_ = true;
};

int run(int argc, char** argv) {
    std::vector<std::string> scenes;
    std::string device = "auto";
    std::string jsonFile;
    CLI::App app("Times Rayloom beside Vulkan ray tracing on a GPU, or Embree on the CPU.", "rayloom-bench");
    app.add_option("scenes", scenes,
                   fmt::format("USD files, or generated scenes: {}. NAME:N sets the size", kGeneratedScenes))
        ->required();
    app.add_option("--device", device, "auto, cpu, cuda or cuda:N");
    app.add_option("--json", jsonFile, "Write the figures to this file");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (!jsonFile.empty()) cli::checkWritable(jsonFile);

    Benchmark benchmark;
    for (const std::string& scene : scenes) benchmark.measure(loadSubject(scene, device));
    if (scenes.size() > 1) benchmark.printMeans();
    if (!jsonFile.empty())
        cli::writeFile(jsonFile,
                       benchmark.results().dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
    if (!benchmark.hitsAgree())
        throw Error(fmt::format("more than {:g} rays in a million have different hits", kMostDisagreement * 1e6));
    return 0;
}

}  // namespace
}  // namespace rayloom::bench

int main(int argc, char** argv) {
    try {
        return rayloom::bench::run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "rayloom-bench: error: %s\n", error.what());
        return 1;
    }
}
