// What a stage's RenderSettings say about its scene.
#pragma once

#include <pxr/usd/usdRender/settings.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// The one that the stage names, or else its first. Invalid if it has none.
UsdRenderSettings findRenderSettings(const UsdStageWeakPtr& stage);

/// In the order in which they count.
TfTokenVector bindingPurposes(const UsdRenderSettings& settings);

}  // namespace rayloom::usd
