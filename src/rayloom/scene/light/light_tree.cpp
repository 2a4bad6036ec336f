#include "rayloom/scene/light/light_tree.h"

#include "rayloom/bvh/build/box_tree.h"
#include "rayloom/device/launch.h"
#include "rayloom/scene/light/bound_lights.h"

namespace rayloom {

LightTree::LightTree(Device& device, std::span<const Box> boxes, const LightBounds* lights) {
    const bvh::BoxTree shape(device, boxes);
    const uint32_t count = shape.summary().nodes.count;
    nodes_ = {device, count};
    nodePlaces_ = {device, count};
    lightPlaces_ = Buffer<uint32_t>::filled(device, boxes.size(), 0xff);
    const auto childrenDone = Buffer<uint32_t>::filled(device, count, 0);
    launch(
        device, "scene/lights", size_t{bvh::kWidth} * count,
        BoundLights{shape.view(), lights, nodes_.data(), nodePlaces_.data(), lightPlaces_.data(), childrenDone.data()});
}

}  // namespace rayloom
