// Analytic lights and environments: as they are described, and as kernels read them.
#pragma once

#include "rayloom/math/affine.h"
#include "rayloom/scene/distribution.h"
#include "rayloom/scene/light_tree.h"
#include "rayloom/scene/links.h"
#include "rayloom/scene/texture.h"

namespace rayloom {

enum class LightId : uint32_t {};
enum class EnvironmentId : uint32_t {};

/// Switches over this have no default, so a kind that one of them misses does not compile.
enum class LightKind : uint8_t { Point, Sphere, Distant, Rect, Disk, Cylinder };

/// Narrows a light to a beam along its -Z axis.
struct Shaping {
    /// Half the cone's angle, in degrees.
    float coneAngle = 180;
    float coneSoftness = 0;
    float focus = 0;
    Vec3 focusTint{};
};

/// A light in UsdLux's terms. Rects and disks lie in XY and, like distant lights, shine along -Z.
/// Cylinders lie along X. A point is a normalised sphere of no size.
struct Light {
    LightKind kind = LightKind::Sphere;
    AffineD transform = AffineD::identity();
    /// Radiance or, if `normalize` is set, radiance times size.
    Vec3 emission = Vec3::all(1.0F);
    bool normalize = false;
    float radius = 0.5F;
    float width = 1;
    float height = 1;
    float length = 1;
    /// A distant light's diameter, in degrees.
    float angle = 0.53F;
    Shaping shaping;
    /// For a rect.
    TextureId texture = TextureId::None;
    LightLinks links;
};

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
};
static_assert(sizeof(LightRecord) == 160);

struct FlatLight {
    LightRecord record{};
    /// These are empty for a distant light.
    Box box = Box::empty();
    LightBounds bounds;
};

/// A black point with no box if the light gives none: black itself, of no size, or with a singular transform.
FlatLight flatten(const Light& light);

/// Light from all directions: a latitude-longitude map with its poles on Y and its centre at +Z.
struct Environment {
    AffineD transform = AffineD::identity();
    /// Multiplies the texture, if there is one.
    Vec3 radiance = Vec3::all(1.0F);
    TextureId texture = TextureId::None;
    LightLinks links;
    bool cameraVisible = true;
};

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
