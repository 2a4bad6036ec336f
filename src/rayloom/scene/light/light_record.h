// Analytic lights and environments, as kernels read them.
#pragma once

#include "rayloom/scene/light/distribution.h"
#include "rayloom/scene/light/light.h"
#include "rayloom/scene/light/light_tree_view.h"
#include "rayloom/scene/light/links.h"

namespace rayloom {

/// In its own space, every shape spans -1 to 1.
struct alignas(16) LightRecord {
    Affine toWorld;
    Affine toLight;
    /// For a point, intensity. For a distant light of no size, irradiance.
    Vec3 radiance;
    /// For a distant light, 1 - cos(half its diameter).
    float coneHeight;
    /// With its angle in radians.
    Shaping shaping;
    TextureId texture;
    LightLinks links;
    LightKind kind;
    bool cameraVisible;
};
static_assert(sizeof(LightRecord) == 160);

struct FlatLight {
    LightRecord record{};
    /// Radiance times this is the intensity at its strongest or, for a distant light, the irradiance.
    float shownSize = 0;
    /// These are empty for a distant light.
    Box box = Box::empty();
    LightBounds bounds;
};

/// A black point with no box if the light gives none: black itself, of no size, or with a singular transform.
FlatLight flatten(const Light& light);

struct alignas(16) EnvironmentRecord {
    Affine toWorld;
    Affine toLight;
    Vec3 radiance;
    TextureId texture;
    /// Over a grid of cells in the map, from the bottom row. Empty without a texture.
    Distribution cells;
    uint32_t columns, rows;
    LightLinks links;
    bool cameraVisible;
};
static_assert(sizeof(EnvironmentRecord) == 160);

}  // namespace rayloom
