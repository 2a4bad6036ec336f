// The builder in its plain form: one tree over any buffer of boxes.
#pragma once

#include "rayloom/bvh/build_options.h"
#include "rayloom/bvh/traverse/stackless.h"
#include "rayloom/device/buffer.h"

namespace rayloom::bvh {

class BoxTree {
public:
    BoxTree() = default;
    /// `boxes` are in device memory. One that is empty or out of range is never met.
    BoxTree(Device& device, std::span<const Box> boxes, const BuildOptions& options = {});

    BoxTreeView view() const { return {nodes_.data(), links_.data()}; }
    /// Waits for the build.
    TreeSummary summary() const { return summary_.size() > 0 ? summary_.download().front() : TreeSummary{}; }

private:
    Buffer<Node> nodes_;
    Buffer<NodeLink> links_;
    Buffer<TreeSummary> summary_;
};

}  // namespace rayloom::bvh
