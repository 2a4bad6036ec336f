#pragma once

#include <string>
#include <vector>

namespace rayloom::usd {

/// Makes one line, with a count, of the messages that differ only in their paths, names and numbers. A message may
/// start with its prim's path and a colon, in which case the first few prims are named.
std::vector<std::string> folded(const std::vector<std::string>& messages);

}  // namespace rayloom::usd
