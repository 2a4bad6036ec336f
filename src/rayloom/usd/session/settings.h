// The delegate's render settings.
#pragma once

#include <pxr/imaging/hd/renderDelegate.h>
#include <pxr/usd/usd/prim.h>

#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"
#include "rayloom/usd/session/options.h"

namespace rayloom::usd {

/// Those that a host shows in its panel.
HdRenderSettingDescriptorList settingDescriptors();

/// Takes the settings that `valueOf` has, and leaves the rest of `options` as it is. Returns why any was ignored, for
/// the caller to warn of.
Problems readSettings(const std::function<VtValue(const TfToken&)>& valueOf, Options& options);
/// Names each `rayloom:*` property of a RenderSettings prim that is no setting, such as a misspelt one.
Problems unknownSettings(const UsdPrim& prim);
void writeSettings(const Options& options, HdRenderDelegate& delegate);

}  // namespace rayloom::usd
