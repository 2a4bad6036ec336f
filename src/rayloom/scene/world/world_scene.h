#pragma once

#include "rayloom/scene/scene_store.h"

namespace rayloom {

/// One world of a committed scene, with lights of its own that can be sampled.
class WorldScene {
public:
    WorldScene(const SceneStore& scene, uint32_t world);

    const FlatScene& flat() const { return flat_; }

private:
    FlatScene flat_;
    Sources sources_;
    Buffer<EnvironmentRecord> environments_;
};

/// The strengths in one world: that of the environments, and then those of the lights.
struct ReadStrengths {
    WorldsView worlds;
    uint32_t world;
    float* strengths;

    RAYLOOM_HD void operator()(uint32_t i) const { strengths[i] = worlds.strength(world, i == 0 ? kNone : i - 1); }
};

}  // namespace rayloom
