#pragma once

#include "rayloom/bvh/box_test.h"
#include "rayloom/bvh/ray.h"

namespace rayloom::bvh {

/// Calls `visit(ref)` for each leaf under `root` whose box the ray meets, in no useful order, until it
/// returns false. It climbs back by the links and so needs no stack, however deep the tree. A node of
/// another tree counts as a leaf. `visit` may shorten the ray through `tMax`.
template <class Visit>
HOST_DEVICE bool walk(const Node* nodes, const NodeLink* links, uint32_t root, const Ray& ray, const float& tMax,
                      const Visit& visit) {
    const BoxRay boxRay(ray.origin, ray.direction);
    const uint32_t tree = links[root].tree;
    uint32_t index = root;
    uint32_t firstSlot = 0;
    for (;;) {
        const ChildDistances distances = boxRay.enter(loadRecord(nodes + index));
        uint32_t entered = 0;
        UNROLL
        for (uint32_t slot = 0; slot < kWidth; ++slot)
            entered |= slot >= firstSlot && distances[slot] <= distanceLimit(max(0.0F, tMax)) ? 1U << slot : 0;

        uint32_t inner = kNone;
        for (; entered != 0 && inner == kNone; entered &= entered - 1) {
            const uint32_t ref = nodes[index].children[lowestBit(entered)];
            if (!isLeaf(ref) && links[ref].tree == tree) {
                inner = ref;
            } else if (ref != kEmptyRef && !visit(ref)) {
                return false;
            }
        }
        if (inner != kNone) {
            index = inner;
            firstSlot = 0;
        } else if (index == root) {
            return true;
        } else {
            firstSlot = links[index].place % kWidth + 1;
            index = links[index].place / kWidth;
        }
    }
}

}  // namespace rayloom::bvh
