#pragma once

#include "rayloom/math/scalar.h"

namespace rayloom {

/// One wavefront of paths: some samples of each of a run of pixels.
struct Wave {
    uint32_t firstPixel, pixelCount;
    uint32_t firstSample, sampleCount;

    RAYLOOM_HD uint32_t size() const { return pixelCount * sampleCount; }
    RAYLOOM_HD uint32_t pixelOf(uint32_t path) const { return firstPixel + path / sampleCount; }
    RAYLOOM_HD uint32_t sampleOf(uint32_t path) const { return firstSample + path % sampleCount; }
};

}  // namespace rayloom
