#include "rayloom/render/settings.h"

#include "rayloom/sensor/views.h"
#include "rayloom/util/error.h"

namespace rayloom {

void RenderSettings::validate(size_t views) const {
    if (min(width, height) < 1 || max(width, height) > kMostPixelsASide || uint64_t{width} * height > kMostPixels) {
        throw BadArgument("cannot render {}x{} pixels: each side must be 1 to {}, and the whole at most {}", width,
                          height, kMostPixelsASide, kMostPixels);
    }
    if (views > kMostViews || views * max(width, Views::kTileWidth) * max(height, Views::kTileHeight) > kMostPixels) {
        throw BadArgument("cannot render {} cameras of {}x{} pixels at once: the limits are {} cameras and {} pixels",
                          views, width, height, kMostViews, kMostPixels);
    }
    if (supersampling < 1 || supersampling > kMostSupersampling)
        throw BadArgument("the supersampling is {}, and must be 1 to {}", supersampling, kMostSupersampling);
    if (reuse.candidates == 0 || reuse.neighbors > Reuse::kMostNeighbors)
        throw Error("ReSTIR takes at least one candidate, and at most {} neighbours", Reuse::kMostNeighbors);
}

}  // namespace rayloom
