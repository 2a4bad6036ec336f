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
    if (lights_.commit(flat(), geometry_, pending_.emitters) || pending_.any) ++version_;
    pending_ = {};
}

FlatScene SceneStore::flat() const {
    return {.bvh = geometry_.bvh().view(),
            .geometry = geometry_.view(),
            .attributes = attributes_.records(),
            .attributeValues = attributes_.values(),
            .bindings = materials_.bindingData(),
            .materialIds = materials_.materialIdData(),
            .materials = materials_.materialData(),
            .textures = textures_.data(),
            .lights = lights_.view(),
            .linkRuns = links_.data(),
            .filtersHits = materials_.anyCutsOut(),
            .filtersShadows = materials_.anyCutsOut() || materials_.anyTransmits() || lights_.hasShadowLinks(),
            .variesOpacity = materials_.anyCutsOut() || materials_.anyVariesOpacity(),
            .worlds = worlds_.view()};
}

std::map<std::string, size_t> SceneStore::memory() const {
    return {{"geometry", geometry_.bytes() + attributes_.bytes() + worlds_.bytes()},
            {"trees", geometry_.bvh().bytes()},
            {"textures", textures_.bytes()},
            {"materials", materials_.bytes()},
            {"lights", lights_.bytes()}};
}

}  // namespace rayloom
