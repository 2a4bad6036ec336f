#pragma once

#include <cstdint>

namespace rayloom {

/// A renderer's outputs, which passes.h describes. All but colour come from the centre of each pixel, and are never
/// averaged.
enum class Aov : uint8_t {
    /// Linear RGB, and the share of the pixel that geometry covers.
    Color,
    /// The same as four bytes, of which the first three are sRGB.
    ColorBytes,
    /// Along the view axis, in the scene's units. Infinite where nothing is hit.
    Depth,
    /// The shading normal of the front face, in world space.
    Normal,
    Albedo,
    /// How far the point has moved since the previous frame, in pixels to the right and down.
    Motion,
    // Ids, with all bits set where nothing is hit.
    Object,
    /// `MaterialBinding::prim`, which a USD prim's instances share.
    Prim,
    Material,
    Instance,
    Face,
};

}  // namespace rayloom
