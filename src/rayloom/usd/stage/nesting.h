// Limits on the nesting of prims. Past them, OpenUSD overflows its stack or takes for ever.
#pragma once

#include <pxr/usd/usd/stage.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Throws past a limit. Call it before Hydra sees the stage.
void checkPrimNesting(const UsdStageRefPtr& stage);

}  // namespace rayloom::usd
