#include "rayloom/scene/world/world_scene.h"

#include "rayloom/device/launch.h"
#include "rayloom/scene/world/world_kernels.h"

namespace rayloom {

WorldScene::WorldScene(const SceneStore& scene, uint32_t world) : flat_(scene.flat()) {
    Device& device = scene.device();
    flat_ = flat_.inWorld(world, download(device, flat_.worlds.tlases.summaries + world, 1).front());

    const Buffer<float> onDevice(device, size_t{scene.lights().idEnd()} + 1);
    launch(device, "scene/worlds", onDevice.size(), ReadStrengths{flat_.worlds, world, onDevice.data()});
    const std::vector<float> strengths = onDevice.download();
    const std::span<const EmitterOffsets> shared = flat_.lights.emitters.offsets;
    const std::vector<EmitterOffsets> offsets =
        shared.empty() ? std::vector<EmitterOffsets>(1) : download(device, shared.data(), shared.size());
    emitters_ = Emitters(device, flat_, scene.lights().flatLights(std::span(strengths).subspan(1)), offsets);

    std::vector<EnvironmentRecord> records =
        download(device, flat_.lights.environments.data(), flat_.lights.environments.size());
    for (EnvironmentRecord& record : records) record.radiance = record.radiance * strengths.front();
    std::erase_if(records, [](const EnvironmentRecord& record) { return maxComponent(record.radiance) == 0; });
    environments_ = {device, records};
    flat_.lights = {emitters_.view(), environments_.span()};
}

}  // namespace rayloom
