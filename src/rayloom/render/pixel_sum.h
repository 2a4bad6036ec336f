#pragma once

#include "rayloom/math/vector.h"

namespace rayloom {

/// In double, so that the hundred-thousandth sample counts as much as the first.
struct PixelSum {
    Vec3d color;
    uint32_t covered;
    uint32_t samples;
};
static_assert(sizeof(PixelSum) == 32);

/// What went into a picture.
struct RenderStats {
    /// Of every kind, but ReSTIR's shadow rays.
    uint64_t rays;
    /// Those that were not finite, and count as black.
    uint32_t spoiledSamples;
};

}  // namespace rayloom
