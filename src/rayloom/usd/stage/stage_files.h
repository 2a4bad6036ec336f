#pragma once

#include <pxr/usd/usd/stage.h>

#include <filesystem>
#include <set>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// The files of a stage's layers, and every file that those name, at any time and in any variant. A package stands for
/// all that is in it.
std::set<std::filesystem::path> filesOf(const UsdStageRefPtr& stage);

}  // namespace rayloom::usd
