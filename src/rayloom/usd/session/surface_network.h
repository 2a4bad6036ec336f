// Reads a UsdPreviewSurface network.
#pragma once

#include <pxr/usd/usd/prim.h>

#include "rayloom/scene/material/material.h"
#include "rayloom/usd/assets/texture_loader.h"

namespace rayloom::usd {

/// A material whose textures are yet to be loaded, and whose colours are yet to be converted.
struct SurfaceDescription {
    struct Color {
        Input input;
        Vec3 value;
        TfToken colorSpace;
    };

    struct Texture {
        Input input;
        TextureRequest request;
        InputMap map;
        /// For s and t. Unset, the file decides.
        std::array<std::optional<Wrap>, 2> wraps;
        /// Stands in for the texels if the file cannot be read.
        Vec4 fallback;
        TfToken fallbackColorSpace;
    };

    Material material;
    std::vector<Color> colors;
    std::vector<Texture> textures;
    /// The primvars that it reads.
    TfTokenVector primvars;
    /// Those among them that are texture coordinates.
    TfTokenVector coordinates;
    Problems problems;
};

/// What a prim with no usable material looks like: its displayColor and, if `translucent`, its displayOpacity.
SurfaceDescription displaySurface(bool translucent);

/// `resource` is what Hydra's `GetMaterialResource` returns for `material`, which may be invalid. Nothing if it has no
/// UsdPreviewSurface.
std::optional<SurfaceDescription> readSurface(const VtValue& resource, const UsdPrim& material);

}  // namespace rayloom::usd
