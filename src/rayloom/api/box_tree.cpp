#include "rayloom/api/box_tree.h"

#include "rayloom/api/inputs.h"
#include "rayloom/bvh/build/box_tree.h"

namespace rayloom {

BoxTree::BoxTree(std::string_view device) : OnDevice(openDevice(device)), tree_(std::make_shared<bvh::BoxTree>()) {}

void BoxTree::build(const Array& boxes, const BuildOptions& options) {
    Inputs inputs(*device_);
    *tree_ = bvh::BoxTree(*device_, inputs.onDevice<Box>(Argument("boxes", boxes).require({kAnySize, 2, 3})), options);
}

bvh::BoxTreeView BoxTree::view() const { return tree_->view(); }

}  // namespace rayloom
