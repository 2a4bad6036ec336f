// What a material comes to at one point, for one outgoing direction. `Bsdf` knows no more of a material than this.
#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// The directional albedo of each closure: the share of light from all directions that it sends on.
struct ClosureAlbedos {
    Vec3 diffuse, specular;
    /// What `specular` would be for white: the rest is shadowed by other facets.
    float whiteSpecular;
    float coat;
};

/// From the top: a clear coat; then GGX over a diffuse or a see-through base, or a glass boundary. The layering is
/// already in the weights, so the closures add up. A `Vec2` is a reflectance at normal and at grazing incidence.
struct Closures {
    /// Nothing but `diffuse`. A short cut, which changes nothing.
    bool isLambert = false;

    /// Before the loss to `dielectric` on the way in.
    Vec3 diffuse{};
    Vec2 dielectric{};
    /// What a metal gets back from bounces between facets (Kulla and Conty 2017).
    Vec3 multiScatter{};

    /// Of the specular, glass and multiple-scattering closures.
    float roughness = 1;
    /// For Schlick's Fresnel term.
    Vec3 f0{}, f90{};

    float coatRoughness = 0;
    Vec2 coat{};

    /// The weight of a rough dielectric boundary, which reflects and refracts.
    float glass = 0;
    /// The far side's index over the near side's.
    float eta = 1;
    /// The share of light that passes straight through a thin-walled surface.
    float transparent = 0;

    /// Without what `glass` sends on.
    ClosureAlbedos albedos{};
};

/// The albedo of a GGX lobe, from its two reflectances and an entry of `AlbedoTable`.
RAYLOOM_HD float ggxAlbedo(Vec2 reflectances, Vec2 entry) {
    return reflectances.x * entry.x + reflectances.y * entry.y;
}

}  // namespace rayloom
