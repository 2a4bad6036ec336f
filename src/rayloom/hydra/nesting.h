// Limits on nesting. Past them, OpenUSD overflows its stack or takes for ever. Both checks throw.
#pragma once

#include <pxr/usd/usd/stage.h>

#include <filesystem>

#include "rayloom/hydra/convert.h"

namespace rayloom::hydra {

/// Before a file is parsed. A binary one passes.
void checkBrackets(const std::filesystem::path& file);
/// Before Hydra sees a stage.
void checkPrimNesting(const UsdStageRefPtr& stage);

}  // namespace rayloom::hydra
