#pragma once

#include "rayloom/bvh/ray.h"
#include "rayloom/bvh/traverse/box_test.h"

namespace rayloom::bvh {

/// Gives the leaves under `root` whose boxes a ray meets, one by one and in no useful order. It climbs back by the
/// links and so needs no stack, however deep the tree. A node of another tree counts as a leaf.
class StacklessTraversal {
public:
    RAYLOOM_HD StacklessTraversal(const Node* nodes, const NodeLink* links, uint32_t root, const Ray& ray)
        : nodes_(nodes),
          links_(links),
          ray_(ray.origin, ray.direction),
          root_(root),
          tree_(links[root].tree),
          node_(root) {}

    /// `kEmptyRef` at the end. The ray may get shorter from one call to the next.
    RAYLOOM_HD uint32_t next(float tMax) {
        for (;;) {
            if (!tested_) left_ &= entered(tMax);
            tested_ = true;
            while (left_ == 0 && tested_) {
                if (node_ == root_) return kEmptyRef;
                climb();
            }
            if (!tested_) continue;

            const uint32_t ref = nodes_[node_].children[lowestBit(left_)];
            place_ = kWidth * node_ + lowestBit(left_);
            left_ &= left_ - 1;
            if (ref == kEmptyRef) continue;
            if (isLeaf(ref) || links_[ref].tree != tree_) return ref;
            trail_ = trail_ << kWidth | left_ | 1;
            node_ = ref;
            left_ = kAllSlots;
            tested_ = false;
        }
    }

    /// `kWidth * node + slot` for the last leaf.
    RAYLOOM_HD uint32_t place() const { return place_; }

private:
    static constexpr uint32_t kAllSlots = (1U << kWidth) - 1;

    RAYLOOM_HD uint32_t entered(float tMax) const {
        const ChildDistances distances = ray_.enter(loadRecord(nodes_ + node_));
        uint32_t slots = 0;
        RAYLOOM_UNROLL
        for (uint32_t slot = 0; slot < kWidth; ++slot)
            slots |= distances[slot] <= distanceLimit(max(0.0F, tMax)) ? 1U << slot : 0;
        return slots;
    }

    RAYLOOM_HD void climb() {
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
    uint32_t place_ = kNone;
    /// The node's slots that are still to be visited: if not `tested_`, also those that the ray misses.
    uint32_t left_ = kAllSlots;
    bool tested_ = false;
    /// The same for the eight nodes above. Slot 0 is never left, so its bit says that the rest is known.
    uint32_t trail_ = 0;
};

/// What a kernel needs to search a `BoxTree`. The root is node 0.
struct BoxTreeView {
    const Node* nodes = nullptr;
    const NodeLink* links = nullptr;

    /// Calls `visit(index)` for each box that the ray meets, and for some that it nearly meets.
    template <class Visit> RAYLOOM_HD void forEachBox(const Ray& ray, const Visit& visit) const {
        if (nodes == nullptr) return;
        StacklessTraversal traversal(nodes, links, 0, ray);
        for (;;) {
            const uint32_t ref = traversal.next(ray.tMax);
            if (ref == kEmptyRef) return;
            visit(leafIndex(ref));
        }
    }
};

}  // namespace rayloom::bvh
