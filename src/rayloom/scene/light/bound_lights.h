#pragma once

#include "rayloom/bvh/traverse/stackless.h"
#include "rayloom/device/atomics.h"
#include "rayloom/scene/light/light_tree_view.h"

namespace rayloom {

/// Starts at each place that holds no node. The last of a node's children to be done goes on to bound the node.
struct BoundLights {
    bvh::BoxTreeView shape;
    const LightBounds* lights;
    LightNode* nodes;
    uint32_t* nodePlaces;
    uint32_t* lightPlaces;
    /// For each node, starting as zero.
    uint32_t* childrenDone;

    RAYLOOM_HD void operator()(uint32_t place) const {
        uint32_t ref = shape.nodes[place / bvh::kWidth].children[place % bvh::kWidth];
        if (!bvh::isLeaf(ref)) return;
        LightBounds bounds;
        if (ref != bvh::kEmptyRef) {
            bounds = lights[bvh::leafIndex(ref)];
            lightPlaces[bvh::leafIndex(ref)] = place;
        }
        for (;;) {
            bounds.ref = ref;
            ref = place / bvh::kWidth;
            nodes[ref].children[place % bvh::kWidth] = bounds;
            atomic::releaseFence();
            if (atomic::add(childrenDone[ref], 1) + 1 < bvh::kWidth) return;
            atomic::acquireFence();
            place = nodePlaces[ref] = shape.links[ref].place;
            if (place == kNone) return;
            bounds = boundsOf(ref);
        }
    }

    RAYLOOM_HD LightBounds boundsOf(uint32_t node) const {
        float intensity = 0;
        EmissionCone cone;
        for (const LightBounds& child : nodes[node].children) {
            if (!(child.intensity() > 0)) continue;
            cone = intensity > 0 ? merge(cone, child.cone()) : child.cone();
            intensity += child.intensity();
        }
        return intensity > 0 ? LightBounds(shape.nodes[node].bounds(), intensity, cone) : LightBounds();
    }
};

}  // namespace rayloom
