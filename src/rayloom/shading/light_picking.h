#pragma once

#include <cstdint>

namespace rayloom {

/// Among the lights that have a place. `Uniform` is the baseline that the tree is measured against.
enum class LightPicking : uint8_t { Tree, Uniform };

}  // namespace rayloom
