#include "rayloom/scene/light/distribution_starts.h"

#include "rayloom/math/scalar.h"

namespace rayloom {

std::vector<uint32_t> distributionStarts(std::span<const float> weights) {
    constexpr uint32_t kWhole = 1U << 31;
    const auto counts = [](float weight) { return weight > 0 && weight < kInfinity; };
    double total = 0;
    uint32_t entries = 0;
    for (const float weight : weights) {
        total += counts(weight) ? weight : 0;
        entries += counts(weight) ? 1 : 0;
    }
    if (entries == 0) return {};

    std::vector<uint32_t> starts{0};
    starts.reserve(weights.size() + 1);
    double sum = 0;
    uint32_t seen = 0;
    for (const float weight : weights) {
        sum += counts(weight) ? weight : 0;
        seen += counts(weight) ? 1 : 0;
        starts.push_back(seen + static_cast<uint32_t>(sum / total * (kWhole - entries)));
    }
    return starts;
}

}  // namespace rayloom
