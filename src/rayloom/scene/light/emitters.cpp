#include "rayloom/scene/light/emitters.h"

#include "rayloom/device/launch.h"
#include "rayloom/scene/light/gather_emitters.h"

namespace rayloom {

Emitters::Emitters(Device& device, const FlatScene& scene, std::span<const FlatLight> lights,
                   std::span<const EmitterOffsets> offsets)
    : triangles_(device, offsets.back().triangle), spheres_(device, offsets.back().sphere), offsets_(device, offsets) {
    std::vector<LightRecord> records;
    std::vector<uint32_t> distant;
    std::vector<Box> lightBoxes;
    std::vector<LightBounds> lightBounds;
    for (const FlatLight& light : lights) {
        if (light.record.kind == LightKind::Distant) distant.push_back(static_cast<uint32_t>(records.size()));
        records.push_back(light.record);
        lightBoxes.push_back(light.box);
        lightBounds.push_back(light.bounds);
    }
    analytic_ = {device, records};
    distant_ = {device, distant};

    const size_t firstSphere = lights.size() + triangles_.size();
    Buffer<Box> boxes(device, firstSphere + spheres_.size());
    Buffer<LightBounds> bounds(device, boxes.size());
    boxes.upload(lightBoxes);
    bounds.upload(lightBounds);
    const auto gather = [&]<class Emitter>(const Buffer<Emitter>& emitters, size_t first) -> size_t {
        if (emitters.size() == 0) return 0;
        const auto litCount = Buffer<uint32_t>::filled(device, 1, 0);
        launchGroups(device, "scene/lights", emitters.size(),
                     GatherEmitters<Emitter>{scene, offsets_.span(), emitters.span(), boxes.data() + first,
                                             bounds.data() + first, litCount.data()});
        return litCount.download().front();
    };
    litTriangleCount_ = gather(triangles_, lights.size());
    litSphereCount_ = gather(spheres_, firstSphere);
    if (litTriangleCount_ + litSphereCount_ > 0 || !std::ranges::all_of(lightBoxes, &Box::isEmpty))
        tree_ = {device, boxes.span(), bounds.data()};

    for (size_t id = 0; id < lights.size(); ++id) {
        if (records[id].kind == LightKind::Point) lightBoxes[id] = Box::empty();
    }
    if (!std::ranges::all_of(lightBoxes, &Box::isEmpty)) hittable_ = {device, Buffer<Box>(device, lightBoxes).span()};
}

EmittersView Emitters::view() const {
    return {analytic_.span(), distant_.span(), triangles_.span(), spheres_.span(),
            offsets_.span(),  tree_.view(),    hittable_.view()};
}

size_t Emitters::bytes() const {
    return analytic_.bytes() + distant_.bytes() + triangles_.bytes() + spheres_.bytes() + offsets_.bytes() +
           tree_.bytes();
}

}  // namespace rayloom
