// The kernels that build all worlds' TLASes as one batch.
#pragma once

#include "rayloom/bvh/build/rebraiding.h"

namespace rayloom::bvh {

struct ListWorldPrimRefs {
    WorldTlases worlds;
    const Node* nodes;
    PrimRef* primRefs;
    BatchEntry* batch;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t world = i / worlds.instancesEach;
        const uint32_t object = i % worlds.instancesEach;
        const Box box = boundsOf(worlds.instances[i], nodes);
        primRefs[i] = PrimRef::of(box, box.isEmpty() ? kEmptyRef : kLeafBit | kInstanceBit | object, world);
        if (object == 0) batch[world] = {i, world};
        if (i == 0) batch[worlds.count] = {worlds.count * worlds.instancesEach, kNone};
    }
};

/// The build has numbered the trees by world, and those numbers are the meshes' already.
struct MarkAsTree {
    NodeLink* links;
    uint32_t tree;

    RAYLOOM_HD void operator()(uint32_t i) const {
        if (links[i].tree != kNone) links[i].tree = tree;
    }
};

}  // namespace rayloom::bvh
