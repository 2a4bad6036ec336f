#include "suite.h"

#include "rayloom/cli/output_file.h"

namespace rayloom::bench {

void Pictures::keep(const Subject& subject, const std::string& workload, std::span<const Vec4> picture) const {
    if (folder.empty()) return;
    cli::writeFile(folder / fmt::format("{}.{}.f32", subject.name, workload),
                   {reinterpret_cast<const char*>(picture.data()), picture.size_bytes()});
}

double timeFrame(Scene& scene, Renderer& renderer, const Camera& camera, const RenderSettings& settings,
                 uint32_t samples) {
    return scene.device().time([&] {
        renderer.setView(camera, settings);
        renderer.addSamples(samples);
    });
}

}  // namespace rayloom::bench
