// What kernels add up while a picture is rendered.
#pragma once

#include "rayloom/device/lanes.h"
#include "rayloom/math/vector.h"

namespace rayloom {

/// In double, so that the hundred-thousandth sample counts as much as the first.
struct PixelSum {
    Vec3d color;
    uint32_t covered;
    uint32_t samples;
};
static_assert(sizeof(PixelSum) == 32);

/// The rays of one bounce.
struct RayCounts {
    /// Those that look for a path's next vertex.
    uint32_t extension = 0;
    uint32_t shadow = 0;
};

/// Counts both kinds with one atomic, for which every warp waits in line.
class RayCounter {
public:
    RAYLOOM_HD RayCounts get() const { return unpack(packed_); }
    RAYLOOM_HD void set(RayCounts counts) { packed_ = pack(counts); }
    RAYLOOM_HD void add(RayCounts more) { atomic::add(packed_, pack(more)); }
    /// Once for a whole lane group. Returns the counts before.
    RAYLOOM_HD RayCounts addForGroup(RayCounts more) { return unpack(lanes::add(packed_, pack(more))); }

private:
    static RAYLOOM_HD uint64_t pack(RayCounts counts) { return uint64_t{counts.extension} << 32 | counts.shadow; }
    static RAYLOOM_HD RayCounts unpack(uint64_t word) {
        return {static_cast<uint32_t>(word >> 32), static_cast<uint32_t>(word)};
    }

    uint64_t packed_;
};

/// What went into a picture.
struct RenderStats {
    /// Of every kind, but ReSTIR's shadow rays.
    uint64_t rays;
    /// Those that were not finite, and count as black.
    uint32_t spoiledSamples;
};

}  // namespace rayloom
