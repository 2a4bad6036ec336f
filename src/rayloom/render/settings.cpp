#include "rayloom/render/settings.h"

#include "rayloom/device/error.h"

namespace rayloom {

RenderMode modeNamed(const std::string& name) {
    if (const auto mode = kModeNames.find(name); mode != kModeNames.end()) return mode->second;
    std::string names;
    for (const auto& [known, mode] : kModeNames) names += (names.empty() ? "" : ", ") + known;
    throw BadArgument("the mode is '{}', not one of {}", name, names);
}

void RenderSettings::validate(size_t views) const {
    if (min(width, height) < 1 || max(width, height) > kMostPixelsASide || uint64_t{width} * height > kMostPixels) {
        throw BadArgument("cannot render {}x{} pixels: each side must be 1 to {}, and the whole at most {}", width,
                          height, kMostPixelsASide, kMostPixels);
    }
    if (views > kMostViews || views * width * height > kMostPixels) {
        throw BadArgument("cannot render {} cameras of {}x{} pixels at once: the limits are {} cameras and {} pixels",
                          views, width, height, kMostViews, kMostPixels);
    }
    if (supersampling < 1 || supersampling > kMostSupersampling)
        throw BadArgument("the supersampling is {}, and must be 1 to {}", supersampling, kMostSupersampling);
    if (reuse.candidates == 0 || reuse.neighbors > Reuse::kMostNeighbors)
        throw Error("ReSTIR takes at least one candidate, and at most {} neighbours", Reuse::kMostNeighbors);
}

}  // namespace rayloom
