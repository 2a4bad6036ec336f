#include "rayloom/device/launch.h"
#include "rayloom/scene/light/glowing_triangles.h"

namespace rayloom {

Sources::Sources(Device& device, const FlatScene& scene, std::span<const FlatLight> lights,
                 std::span<const uint32_t> firstTriangleOf)
    : triangles_(device, firstTriangleOf.back()), firstTriangleOf_(device, firstTriangleOf) {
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

    Buffer<Box> boxes(device, lights.size() + triangles_.size());
    Buffer<LightBounds> bounds(device, boxes.size());
    boxes.upload(lightBoxes);
    bounds.upload(lightBounds);
    if (triangles_.size() > 0) {
        const auto litCount = Buffer<uint32_t>::filled(device, 1, 0);
        launchGroups(
            device, "scene/lights", triangles_.size(),
            GatherGlowingTriangles{scene, firstTriangleOf_.span(), triangles_.span(), boxes.data() + lights.size(),
                                   bounds.data() + lights.size(), litCount.data()});
        litTriangleCount_ = litCount.download().front();
    }
    if (litTriangleCount_ > 0 || !std::ranges::all_of(lightBoxes, &Box::isEmpty))
        tree_ = {device, boxes.span(), bounds.data()};

    for (size_t id = 0; id < lights.size(); ++id) {
        if (records[id].kind == LightKind::Point) lightBoxes[id] = Box::empty();
    }
    if (!std::ranges::all_of(lightBoxes, &Box::isEmpty)) hittable_ = {device, Buffer<Box>(device, lightBoxes).span()};
}

SourcesView Sources::view() const {
    return {analytic_.span(),        distant_.span(), triangles_.span(),
            firstTriangleOf_.span(), tree_.view(),    hittable_.view()};
}

size_t Sources::bytes() const {
    return analytic_.bytes() + distant_.bytes() + triangles_.bytes() + firstTriangleOf_.bytes() + tree_.bytes();
}

}  // namespace rayloom
