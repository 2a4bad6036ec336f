// The limit on brackets in text layers. Past it, OpenUSD's parser overflows its stack.
#pragma once

#include <pxr/usd/sdf/layer.h>

#include <filesystem>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

/// Throws if `root`, or a file that it leads to, is past the limit. No text is parsed. Returns the binary layers that
/// it opened on the way, which a stage does not read again while they are held.
SdfLayerRefPtrVector checkBrackets(const std::filesystem::path& root);

}  // namespace rayloom::usd
