#pragma once

#include "rayloom/render/preview/key_light.h"
#include "rayloom/scene/scene_store.h"

namespace rayloom {

/// Of a committed scene: its analytic lights, and each connected component of its emissive meshes. Past a limit, those
/// that are near each other are merged.
std::vector<KeyLight> findKeyLights(const SceneStore& scene);

}  // namespace rayloom
