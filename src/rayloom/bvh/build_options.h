#pragma once

#include <cstdint>

namespace rayloom {

enum class BuildPreset : uint8_t {
    FastTrace,
    /// Shorter keys, a narrower search for neighbours, and a TLAS over whole objects.
    FastBuild,
};

/// No option changes a hit.
struct BuildOptions {
    BuildPreset preset = BuildPreset::FastTrace;
    /// Packs nodes together and frees the rest.
    bool compact = true;

    bool operator==(const BuildOptions&) const = default;
};

}  // namespace rayloom
