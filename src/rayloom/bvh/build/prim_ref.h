#pragma once

#include "rayloom/bvh/node.h"

namespace rayloom::bvh {

/// A primitive reference, which trees are built from: a box, and the reference that its parent will hold for it.
struct alignas(16) PrimRef {
    Vec3 lo;
    uint32_t ref;
    Vec3 hi;
    /// Its tree's entry in the batch.
    uint32_t entry;

    static RAYLOOM_HD PrimRef of(const Box& box, uint32_t ref, uint32_t entry = 0) {
        return {box.lo, ref, box.hi, entry};
    }
    RAYLOOM_HD Box box() const { return {lo, hi}; }
};
static_assert(sizeof(PrimRef) == 32);

struct PrimRefsFromBoxes {
    const Box* boxes;
    PrimRef* primRefs;

    RAYLOOM_HD void operator()(uint32_t i) const {
        primRefs[i] = PrimRef::of(emptyUnlessInRange(boxes[i]), kLeafBit | i);
    }
};

}  // namespace rayloom::bvh
