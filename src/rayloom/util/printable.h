#pragma once

#include <string>
#include <string_view>

namespace rayloom {

/// With '?' for each control character, C1 too, so that text from a scene cannot command a terminal. The rest is kept,
/// also where it is not UTF-8.
std::string printable(std::string_view text);

}  // namespace rayloom
