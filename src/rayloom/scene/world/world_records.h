// Worlds as kernels read them.
#pragma once

#include "rayloom/bvh/instance.h"
#include "rayloom/scene/geometry/geometry_records.h"

namespace rayloom {

/// One object in one world. What is NaN is as in the scene.
struct alignas(64) WorldObject {
    Affine transform;
    /// In place of its materials' diffuse colours, or times their textures.
    Vec3 color;
    /// It is not there if this is 0.
    float shown;
};

struct WorldsView {
    bvh::WorldTlases tlases;
    /// World by world.
    const ObjectRecord* records = nullptr;
    // These go by id, and then by world, so that new ids only add to the end.
    const WorldObject* objects = nullptr;
    /// The environments come first, and then the lights. NaN is 1.
    const float* strengths = nullptr;

    /// What multiplies a light or, for `kNone`, the environments.
    RAYLOOM_HD float strength(uint32_t world, uint32_t light) const {
        const float given = tlases.count > 0 ? strengths[size_t{light + 1} * tlases.count + world] : 1;
        return std::isnan(given) ? 1 : max(0.0F, given);
    }
};

}  // namespace rayloom
