#include "rayloom/render/settings.h"

#include <fmt/format.h>

#include "rayloom/device/error.h"

namespace rayloom {

void RenderSettings::validate() const {
    if (min(width, height) < 1 || max(width, height) > kMostPixelsASide || uint64_t{width} * height > kMostPixels) {
        throw Error(fmt::format("cannot render {}x{} pixels: each side must be 1 to {}, and the whole at most {}",
                                width, height, kMostPixelsASide, kMostPixels));
    }
    if (reuse.candidates == 0 || reuse.neighbors > Reuse::kMostNeighbors)
        throw Error(
            fmt::format("ReSTIR takes at least one candidate, and at most {} neighbours", Reuse::kMostNeighbors));
}

}  // namespace rayloom
