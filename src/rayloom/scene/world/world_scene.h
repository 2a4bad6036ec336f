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
    Emitters emitters_;
    Buffer<EnvironmentRecord> environments_;
};

}  // namespace rayloom
