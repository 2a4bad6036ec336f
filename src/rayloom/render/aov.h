#pragma once

#include "rayloom/math/scalar.h"

namespace rayloom {

/// A renderer's outputs. All but colour come from the centre of each pixel, and are never averaged.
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

RAYLOOM_HD bool holdsColor(Aov aov) { return aov <= Aov::ColorBytes; }
RAYLOOM_HD bool holdsIds(Aov aov) { return aov >= Aov::Object; }

/// Each is four bytes: a float, an id, or all of `ColorBytes`.
RAYLOOM_HD uint32_t channelCount(Aov aov) {
    if (aov == Aov::Color) return 4;
    if (aov == Aov::Normal || aov == Aov::Albedo) return 3;
    return aov == Aov::Motion ? 2 : 1;
}

}  // namespace rayloom
