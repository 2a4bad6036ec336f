#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "rayloom/job/output_file.h"
#include "suite.h"

namespace rayloom::bench {
namespace {

std::string asJson(const Figures& figures) {
    nlohmann::ordered_json rows = nlohmann::ordered_json::array();
    for (const auto& [scene, workload, engine, value, unit] : figures)
        rows.push_back(
            {{"scene", scene}, {"workload", workload}, {"engine", engine}, {"value", value}, {"unit", unit}});
    return rows.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

int run(int argc, char** argv) {
    std::vector<std::string> scenes;
    std::string device = "auto";
    std::string jsonFile;
    std::string suiteName = "rays";
    Pictures pictures;
    using MakeSuite = std::unique_ptr<Suite> (*)(Figures&, const Pictures&);
    const std::map<std::string, MakeSuite> suites{
        {"rays", [](Figures& figures, const Pictures&) { return makeRaySuite(figures); }},
        {"lights", makeLightSuite},
        {"paths", makePathSuite},
        {"arrays", makeArraySuite},
        {"preview", makePreviewSuite}};
    CLI::App app("Times Rayloom, and checks what it finds.", "rayloom-bench");
    app.add_option("scenes", scenes,
                   fmt::format("USD files, or generated scenes: {}. NAME:N sets the size", kGeneratedScenes))
        ->required();
    app.add_option(
           "--suite", suiteName,
           "rays: beside Vulkan ray tracing on a GPU, or Embree on the CPU; lights: ReSTIR beside light picking "
           "alone; paths: whole paths, and Rayloom's half of versus_mitsuba.py; arrays: the C++ half of "
           "from_python.py; preview: frames, and raster beside rays")
        ->check(CLI::IsMember(suites));
    app.add_option("--height", pictures.height, "Of the 16:9 pictures of the suites that render")
        ->check(CLI::Range(9, 4320));
    app.add_option("--reference-spp", pictures.referenceSamples, "Of the pictures that their errors are taken against")
        ->check(CLI::Range(1U, StopRule::kMostSamples));
    app.add_option("--folder", pictures.folder, "Keep their pictures here, as NAME.WORKLOAD.f32: rows of RGBA floats");
    app.add_option("--device", device, "auto, cpu, cuda or cuda:N");
    app.add_option("--json", jsonFile, "Write the figures to this file");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (!pictures.folder.empty()) std::filesystem::create_directories(pictures.folder);
    if (!jsonFile.empty()) job::checkWritable(jsonFile);

    Figures figures;
    const std::unique_ptr<Suite> suite = suites.at(suiteName)(figures, pictures);
    for (const std::string& scene : scenes) {
        suite->measure(loadSubject(scene, device));
        std::fflush(stdout);
    }
    if (!jsonFile.empty()) job::writeFile(jsonFile, asJson(figures));
    suite->conclude();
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
