#pragma once

#include <pxr/usd/usd/stage.h>

#include "rayloom/usd/stage/diagnostics.h"
#include "rayloom/usd/stage/stage.h"

namespace rayloom::usd {

/// As its files are now. Throws an error that names the file and the cause.
UsdStageRefPtr openStage(const std::filesystem::path& file, Diagnostics& diagnostics);
UsdStageRefPtr findStage(Stage::Cached id);

}  // namespace rayloom::usd
