#pragma once

#include "rayloom/device/buffer.h"
#include "rayloom/scene/light/light_tree_view.h"

namespace rayloom {

/// A `BoxTree`'s shape, with the bounds of each group of lights.
class LightTree {
public:
    LightTree() = default;
    /// One box and one bound for each light, in device memory.
    LightTree(Device& device, std::span<const Box> boxes, const LightBounds* lights);

    LightTreeView view() const { return {nodes_.data(), nodePlaces_.data(), lightPlaces_.data()}; }
    size_t bytes() const { return nodes_.bytes() + nodePlaces_.bytes() + lightPlaces_.bytes(); }

private:
    Buffer<LightNode> nodes_;
    Buffer<uint32_t> nodePlaces_, lightPlaces_;
};

}  // namespace rayloom
