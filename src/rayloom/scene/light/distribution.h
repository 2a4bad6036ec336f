#pragma once

#include <span>

#include "rayloom/math/scalar.h"

namespace rayloom {

/// Picks an index in proportion to its weight. The probabilities are whole numbers of 2^-31, so that what
/// `pick` does and what `pmf` says agree exactly, however many entries there are.
struct Distribution {
    /// One more than there are entries; empty if no entry has any weight.
    std::span<const uint32_t> starts;

    RAYLOOM_HD bool isEmpty() const { return starts.empty(); }
    RAYLOOM_HD float pmf(uint32_t index) const {
        return static_cast<float>(starts[index + 1] - starts[index]) * 0x1p-31F;
    }

    RAYLOOM_HD uint32_t pick(uint32_t randomBits) const {
        return findInterval(static_cast<uint32_t>(starts.size()) - 1, randomBits >> 1,
                            [&](uint32_t index) { return starts[index]; });
    }
};

}  // namespace rayloom
