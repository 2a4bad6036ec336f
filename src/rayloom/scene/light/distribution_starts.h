#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rayloom {

/// `Distribution::starts` for up to 2^28 weights. Every positive, finite weight gets some probability, and no other
/// does.
std::vector<uint32_t> distributionStarts(std::span<const float> weights);

}  // namespace rayloom
