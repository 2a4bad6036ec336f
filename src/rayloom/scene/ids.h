// What a scene's parts are known by. `ObjectId` is with the rays.
#pragma once

#include "rayloom/math/scalar.h"

namespace rayloom {

enum class MeshId : uint32_t { None = kNone };
enum class MaterialId : uint32_t { None = kNone };
enum class BindingId : uint32_t { None = kNone };
enum class TextureId : uint32_t { None = kNone };
enum class LightId : uint32_t {};
enum class EnvironmentId : uint32_t {};

}  // namespace rayloom
