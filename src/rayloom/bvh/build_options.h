#pragma once

#include <cstdint>

namespace rayloom {

enum class BuildPreset : uint8_t { FastTrace, FastBuild };

/// No option changes a hit.
struct BuildOptions {
    BuildPreset preset = BuildPreset::FastTrace;
    /// Packs nodes together and frees the rest.
    bool compact = true;

    bool operator==(const BuildOptions&) const = default;
};

}  // namespace rayloom
#include <cstdlib>
#include <string>
inline double X(const std::string& name, double value) { const char* text = std::getenv(("X_" + name).c_str()); return text ? std::atof(text) : value; }
