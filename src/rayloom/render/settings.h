#pragma once

#include "rayloom/math/scalar.h"
#include "rayloom/shading/light_picking.h"

namespace rayloom {

enum class RenderMode : uint8_t {
    Path,
    /// The direct light at first hits is resampled from earlier samples and nearby pixels.
    Restir,
    /// One noise-free pass: direct light with shadows, light from the surroundings, and one reflection.
    Preview,
};

/// How a preview finds what its pixels see. Only the rays take distortion and clipping planes.
enum class FirstHit : uint8_t { Fastest, Raster, Rays };

/// What ReSTIR draws on for each sample.
struct Reuse {
    static constexpr uint32_t kMostNeighbors = 16;

    /// New light samples.
    uint8_t candidates = 2;
    /// How many earlier samples a pixel's history can count as. 0 turns temporal reuse off.
    uint8_t history = 32;
    /// Each takes a shadow ray. 0 turns spatial reuse off.
    uint8_t neighbors = 2;

    bool operator==(const Reuse&) const = default;
};

struct RenderSettings {
    static constexpr uint32_t kMostPixelsASide = 32768;
    static constexpr uint64_t kMostPixels = uint64_t{1} << 28;
    static constexpr uint32_t kMostViews = 1U << 20;
    static constexpr uint32_t kMostSupersampling = 8;
    /// Russian roulette ends every path long before this, so it cuts off no light.
    static constexpr uint32_t kUnlimitedBounces = 1024;

    uint32_t width = 0;
    uint32_t height = 0;
    /// 1 is direct light only.
    uint32_t bounces = kUnlimitedBounces;
    uint32_t seed = 0;
    /// Pictures that take different runs of samples add up to the one that takes them all.
    uint32_t firstSample = 0;
    RenderMode mode = RenderMode::Path;
    /// A preview takes this many points across each pixel, and as many down.
    uint32_t supersampling = 1;
    FirstHit firstHit = FirstHit::Fastest;
    LightPicking picking = LightPicking::Tree;
    Reuse reuse;
    /// How many of a path's first rays go through queues. By then, too few paths are left to fill a GPU, even indoors.
    uint32_t queuedRays = 16;

    /// Throws if anything is out of range.
    void validate(size_t views = 1) const;
    bool operator==(const RenderSettings&) const = default;
};

/// Rendering is done at whichever of these comes first, but not before each pixel has a sample.
struct StopRule {
    static constexpr uint32_t kMostSamples = 1U << 30;

    uint32_t samples = kMostSamples;
    /// Spent on samples. 0 is no limit.
    double seconds = 0;
    /// See `NoiseEstimate`. 0 is no limit.
    double noise = 0;
};

}  // namespace rayloom
