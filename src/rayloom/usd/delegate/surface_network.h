// Reads a UsdPreviewSurface network.
#pragma once

#include "rayloom/scene/material/material.h"
#include "rayloom/usd/assets/texture_loader.h"
#include "rayloom/usd/tessellate/primvars.h"

namespace rayloom::usd {

/// A material whose textures are yet to be loaded.
struct SurfaceDescription {
    struct Texture {
        Input input;
        TextureRequest request;
        InputMap map;
        /// Stands in for the texels if the file cannot be read.
        Vec4 fallback;
    };

    Material material;
    std::vector<Texture> textures;
    /// The primvars that it reads.
    TfTokenVector primvars;
    /// Those among them that are texture coordinates.
    TfTokenVector coordinates;
    Problems problems;
};

/// What a prim with no usable material looks like: its displayColor and, if `translucent`, its displayOpacity.
SurfaceDescription displaySurface(bool translucent);

/// `resource` is what Hydra's `GetMaterialResource` returns. Nothing if it has no UsdPreviewSurface.
std::optional<SurfaceDescription> readSurface(const VtValue& resource);

}  // namespace rayloom::usd
