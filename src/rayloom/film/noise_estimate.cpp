#include "rayloom/film/noise_estimate.h"

#include <algorithm>
#include <numeric>

namespace rayloom {

void NoiseEstimate::look(std::span<const Vec4> picture, uint32_t samples) {
    std::vector<float> brightness(picture.size());
    std::ranges::transform(picture, brightness.begin(), [](Vec4 pixel) { return average(pixel.xyz()); });
    if (samples_ > 0) {
        const auto count = static_cast<double>(picture.size());
        const double darkest = max(1e-30, 0.1 * std::reduce(brightness.begin(), brightness.end(), 0.0) / count);
        const double moved =
            std::transform_reduce(brightness.begin(), brightness.end(), brightness_.begin(), 0.0, std::plus<>(),
                                  [&](double now, double then) { return square((now - then) / max(now, darkest)); });
        perSample_ = std::sqrt(moved / count / (1.0 / samples_ - 1.0 / samples));
    }
    brightness_ = std::move(brightness);
    samples_ = samples;
}

}  // namespace rayloom
