// The delegate's render settings.
#pragma once

#include <pxr/imaging/hd/renderDelegate.h>

#include "rayloom/hydra/convert.h"
#include "rayloom/hydra/options.h"

namespace rayloom::hydra {

/// Those that a host shows in its panel.
HdRenderSettingDescriptorList settingDescriptors();

/// Takes the settings that `valueOf` has, and leaves the rest of `options` as it is.
void readSettings(const std::function<VtValue(const TfToken&)>& valueOf, Options& options);
void writeSettings(const Options& options, HdRenderDelegate& delegate);

}  // namespace rayloom::hydra
