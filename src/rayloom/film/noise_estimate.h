#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rayloom/math/vector.h"

namespace rayloom {

/// A picture's noise: the root mean square of each pixel's error over its brightness, where no pixel counts as darker
/// than a tenth of the mean. It comes from how far the picture moves while its samples double, which holds for
/// stratified and for reused samples too, as the spread of single samples does not.
class NoiseEstimate {
public:
    /// The number of samples at which the picture is next to be looked at.
    uint32_t nextLook() const { return max(kFirstLook, 2 * samples_); }
    void look(std::span<const Vec4> picture, uint32_t samples);

    /// The noise at one sample a pixel, from which it falls with the root of their number. Nothing before the second
    /// look.
    std::optional<double> perSample() const { return perSample_; }

private:
    static constexpr uint32_t kFirstLook = 8;

    std::vector<float> brightness_;
    uint32_t samples_ = 0;
    std::optional<double> perSample_;
};

}  // namespace rayloom
