#include "rayloom/scene/scene_store.h"

namespace rayloom {

SceneStore::SceneStore(std::shared_ptr<Device> device)
    : device_(std::move(device)),
      attributes_(*device_),
      textures_(*device_),
      materials_(*device_, textures_, attributes_),
      geometry_(*device_, materials_, attributes_),
      lights_(*device_, textures_),
      links_(*device_),
      worlds_(*device_) {
    geometry_.onRemoval = [this](ObjectId object) { worlds_.forget(object); };
}

void SceneStore::commit() {
    attributes_.flush();
    links_.flush();
    textures_.commit();
    pending_.add(materials_.commit());
    pending_.add(geometry_.commit(pending_.transmitters));
    pending_.any |= worlds_.commit(geometry_, lights_.idEnd(), pending_.any);
    if (lights_.commit(flat(), geometry_, materials_, pending_.emitters) || pending_.any) ++version_;
    pending_ = {};
}

FlatScene SceneStore::flat() const {
    return {.trees = geometry_.trees().view(),
            .geometry = geometry_.view(),
            .attributes = attributes_.records(),
            .attributeValues = attributes_.values(),
            .appearances = materials_.appearanceData(),
            .materialIds = materials_.materialIdData(),
            .materials = materials_.materialData(),
            .textures = textures_.data(),
            .lights = lights_.view(),
            .linkRuns = links_.data(),
            .filtersHits = materials_.anyCutsOut(),
            .filtersShadows = materials_.anyCutsOut() || materials_.anyTransmits() || lights_.hasShadowLinks(),
            .variesOpacity = materials_.anyCutsOut() || materials_.anyNeverSolid(),
            .worlds = worlds_.view()};
}

std::map<std::string, size_t> SceneStore::memory() const {
    return {{"geometry", geometry_.bytes() + attributes_.bytes() + worlds_.bytes()},
            {"trees", geometry_.trees().bytes()},
            {"textures", textures_.bytes()},
            {"materials", materials_.bytes()},
            {"lights", lights_.bytes()}};
}

WorldScene::WorldScene(const SceneStore& scene, uint32_t world) : flat_(scene.flat()) {
    Device& device = scene.device();
    // Entering a world reads its tree's summary, which is on the device. So it is entered as the first.
    const WorldsView all = flat_.worlds;
    const bvh::TreeSummary summary = download(device, all.trees.summaries + world, 1).front();
    const size_t first = size_t{world} * all.trees.instancesEach;
    flat_.worlds = {{all.trees.count, all.trees.instancesEach, all.trees.instances + first, &summary},
                    all.records + first,
                    all.objects + world};
    flat_ = flat_.inWorld(0);
    flat_.worlds = all;

    const auto strengthOf = [&](uint32_t light) {
        const float given =
            download(device, flat_.worlds.strengths + size_t{light + 1} * flat_.worlds.trees.count + world, 1).front();
        return WorldsView{.trees = {1}, .strengths = &given}.strength(0, kNone);
    };
    const SourcesView shared = flat_.lights.sources;
    std::vector<uint32_t> firstTriangleOf =
        download(device, shared.firstTriangleOf.data(), shared.firstTriangleOf.size());
    if (firstTriangleOf.empty()) firstTriangleOf = {0};
    sources_ = Sources(device, flat_, scene.lights().flatLights(strengthOf), firstTriangleOf);

    std::vector<EnvironmentRecord> records =
        download(device, flat_.lights.environments.data(), flat_.lights.environments.size());
    for (EnvironmentRecord& record : records) record.radiance = record.radiance * strengthOf(kNone);
    std::erase_if(records, [](const EnvironmentRecord& record) { return maxComponent(record.radiance) == 0; });
    environments_ = {device, records};
    flat_.lights = {sources_.view(), environments_.span()};
}

}  // namespace rayloom
