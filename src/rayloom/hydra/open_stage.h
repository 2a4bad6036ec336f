#pragma once

#include <pxr/usd/usd/stage.h>

#include "rayloom/hydra/diagnostics.h"
#include "rayloom/hydra/stage.h"

namespace rayloom::hydra {

/// As its files are now. Throws an error that names the file and the cause.
UsdStageRefPtr openStage(const std::filesystem::path& file, Diagnostics& diagnostics);
UsdStageRefPtr findStage(Stage::Cached id);

}  // namespace rayloom::hydra
