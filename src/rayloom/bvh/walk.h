#pragma once

#include "rayloom/bvh/box_test.h"
#include "rayloom/bvh/ray.h"

namespace rayloom::bvh {

/// Gives the leaves under `root` whose boxes a ray meets, one by one and in no useful order. It climbs back by the
/// links and so needs no stack, however deep the tree. A node of another tree counts as a leaf.
class Walk {
public:
    HOST_DEVICE Walk(const Node* nodes, const NodeLink* links, uint32_t root, const Ray& ray)
        : nodes_(nodes),
          links_(links),
          ray_(ray.origin, ray.direction),
          root_(root),
          tree_(links[root].tree),
          node_(root) {}

    /// `kEmptyRef` at the end. The ray may get shorter from one call to the next.
    HOST_DEVICE uint32_t next(float tMax) {
        for (;;) {
            if (!tested_) left_ &= entered(tMax);
            tested_ = true;
            while (left_ == 0 && tested_) {
                if (node_ == root_) return kEmptyRef;
                climb();
            }
            if (!tested_) continue;

            const uint32_t ref = nodes_[node_].children[lowestBit(left_)];
            left_ &= left_ - 1;
            if (ref == kEmptyRef) continue;
            if (isLeaf(ref) || links_[ref].tree != tree_) return ref;
            trail_ = trail_ << kWidth | left_ | 1;
            node_ = ref;
            left_ = kAllSlots;
            tested_ = false;
        }
    }

private:
    static constexpr uint32_t kAllSlots = (1U << kWidth) - 1;

    HOST_DEVICE uint32_t entered(float tMax) const {
        const ChildDistances distances = ray_.enter(loadRecord(nodes_ + node_));
        uint32_t slots = 0;
        UNROLL
        for (uint32_t slot = 0; slot < kWidth; ++slot)
            slots |= distances[slot] <= distanceLimit(max(0.0F, tMax)) ? 1U << slot : 0;
        return slots;
    }

    HOST_DEVICE void climb() {
        const uint32_t place = links_[node_].place;
        node_ = place / kWidth;
        tested_ = (trail_ & 1) != 0;
        left_ = (tested_ ? trail_ : kAllSlots) & kAllSlots << (place % kWidth + 1) & kAllSlots;
        trail_ >>= kWidth;
    }

    const Node* nodes_;
    const NodeLink* links_;
    BoxRay ray_;
    uint32_t root_, tree_, node_;
    /// The node's slots that are still to be visited: if not `tested_`, also those that the ray misses.
    uint32_t left_ = kAllSlots;
    bool tested_ = false;
    /// The same for the eight nodes above. Slot 0 is never left, so its bit says that the rest is known.
    uint32_t trail_ = 0;
};

}  // namespace rayloom::bvh
