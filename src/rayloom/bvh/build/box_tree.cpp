#include "rayloom/bvh/build/box_tree.h"

#include "rayloom/bvh/build/builder.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

BoxTree::BoxTree(Device& device, std::span<const Box> boxes, const BuildOptions& options) {
    if (boxes.empty()) return;
    if (boxes.size() > kMaxIndex) throw Error("a tree holds at most {} boxes, not {}", kMaxIndex, boxes.size());
    const auto count = static_cast<uint32_t>(boxes.size());
    nodes_ = {device, count};
    links_ = {device, count};
    summary_ = {device, 1};

    const Buffer<PrimRef> primRefs(device, count);
    launch(device, "bvh/items", count, PrimRefsFromBoxes{boxes.data(), primRefs.data()});
    const Buffer<BatchEntry> batch(device, std::array<BatchEntry, 2>{{{0, 0}, {count, kNone}}});
    buildTrees(device, {primRefs.span(), batch.span(), summary_.data()}, options,
               {nodes_.data(), links_.data(), {0, count}});
}

}  // namespace rayloom::bvh
