#pragma once

#include "rayloom/scene/light/light.h"
#include "rayloom/usd/assets/texture_request.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

/// A UsdLux light of any type, in its own space.
struct LightDescription {
    /// Includes those that can only be warned about.
    static const TfTokenVector& types();

    /// From a stage.
    static LightDescription read(const TfToken& type, const UsdPrim& prim, UsdTimeCode time);
    /// `inputOf` takes a name without `inputs:`, and gives nothing for one that is not authored.
    static LightDescription read(const TfToken& type, const std::function<VtValue(const TfToken&)>& inputOf);

    bool isDrawn = false;
    bool isDome = false;
    /// A dome uses its transform, emission and links alone. The emission is without the colours.
    Light light;
    Vec3 color = Vec3::all(1.0F);
    TfToken colorSpace;
    /// In linear Rec.709.
    Vec3 temperatureTint = Vec3::all(1.0F);
    /// Unset if it does not say.
    std::optional<bool> cameraVisible;
    /// But for the rendering colour space.
    TextureRequest texture;
    /// Hydra's categories.
    TfToken lightLink, shadowLink;
    bool hasCollections = false;
    bool variesWithTime = false;
    Problems problems;
};

}  // namespace rayloom::usd
