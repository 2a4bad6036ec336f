#include "suite.h"

#include "rayloom/job/output_file.h"

namespace rayloom::bench {

void Pictures::write(const std::string& name, std::span<const std::byte> bytes) const {
    if (!folder.empty())
        job::writeFile(folder / (name + ".f32"), {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

double timeFrame(SceneStore& scene, FrameRenderer& renderer, const Camera& camera, const RenderSettings& settings,
                 uint32_t samples) {
    return scene.device().time([&] {
        renderer.setView(camera, settings);
        renderer.renderTo(samples);
    });
}

}  // namespace rayloom::bench
