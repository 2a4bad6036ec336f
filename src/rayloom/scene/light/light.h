// Analytic lights and environments, as they are described.
#pragma once

#include "rayloom/math/affine.h"
#include "rayloom/scene/ids.h"

namespace rayloom {

/// The caller numbers groups as it likes.
enum class LinkGroup : uint32_t { Everything = kNone, Nothing = kNone - 1 };

/// Which objects a light falls on, and which cast its shadows.
struct LightLinks {
    LinkGroup lit = LinkGroup::Everything;
    LinkGroup shadowing = LinkGroup::Everything;

    bool operator==(const LightLinks&) const = default;
};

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
    /// If not, it shows only in reflections and refractions.
    bool cameraVisible = true;
};

/// Light from all directions: a latitude-longitude map with its poles on Y and its centre at +Z.
struct Environment {
    AffineD transform = AffineD::identity();
    /// Multiplies the texture, if there is one.
    Vec3 radiance = Vec3::all(1.0F);
    TextureId texture = TextureId::None;
    LightLinks links;
    bool cameraVisible = true;
    /// Whether it is there only for want of a light, in which case a preview lets it into closed rooms.
    bool isStandIn = false;

    bool operator==(const Environment&) const = default;
};

}  // namespace rayloom
