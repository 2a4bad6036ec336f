// Whole paths. With a folder, it also leaves there what versus_mitsuba.py needs.
#include "engine.h"
#include "shared_scene.h"
#include "suite.h"

namespace rayloom::bench {
namespace {

constexpr uint32_t kBounces = 8;

class PathSuite final : public Suite {
public:
    PathSuite(Figures& figures, Pictures pictures) : figures_(&figures), pictures_(std::move(pictures)) {}

    void measure(const Subject& subject) override {
        fmt::print("\n{}, on {}\n", subject.name, subject.scene->device().info().name);
        measureRate(subject, *subject.scene, subject.camera, "paths");
        if (pictures_.folder.empty()) return;

        const SharedScene shared(*subject.scene, subject.camera);
        shared.writeForMitsuba(pictures_.folder, subject.name, pictures_.settings(kBounces));
        SceneStore scene(openDevice(subject.scene->device().info().id));
        shared.addTo(scene);
        measureRate(subject, scene, shared.camera(), "paths-shared");

        FrameRenderer renderer(scene);
        RenderSettings settings = pictures_.settings(kBounces);
        const auto render = [&](const std::string& workload, uint32_t samples) {
            ++settings.seed;
            figures_->push_back({subject.name, workload, "rayloom",
                                 timeFrame(scene, renderer, shared.camera(), settings, samples), "ms"});
            pictures_.keep(subject, workload, renderer.read<Vec4>(Aov::Color));
        };
        render("reference", pictures_.referenceSamples);
        for (uint32_t samples = 4; samples <= pictures_.referenceSamples / 4; samples *= 4) {
            for (const char twin : {'a', 'b'}) render(fmt::format("{}{}", samples, twin), samples);
        }
    }

private:
    void measureRate(const Subject& subject, SceneStore& scene, const Camera& camera, const char* workload) {
        const uint32_t samples = max(1U, pictures_.referenceSamples / 64);
        FrameRenderer renderer(scene);
        RenderSettings settings = pictures_.settings(kBounces);
        const double milliseconds = median([&] {
            ++settings.seed;
            return timeFrame(scene, renderer, camera, settings, samples);
        });
        const double rate = static_cast<double>(renderer.stats().rays) / milliseconds / 1000;
        figures_->push_back({subject.name, workload, "rayloom", rate, "Mrays/s"});
        fmt::print("{:<16}{:>10.5g} Mrays/s{:>10.2f} ms a sample\n", workload, rate, milliseconds / samples);
    }

    Figures* figures_;
    Pictures pictures_;
};

}  // namespace

std::unique_ptr<Suite> makePathSuite(Figures& figures, const Pictures& pictures) {
    return std::make_unique<PathSuite>(figures, pictures);
}

}  // namespace rayloom::bench
