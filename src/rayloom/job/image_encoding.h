#pragma once

#include "rayloom/job/tone.h"
#include "rayloom/usd/stage/stage.h"

namespace rayloom::job {

struct AovNames {
    Aov aov;
    /// As `--aov` takes it.
    const char* flag;
    /// In an EXR file.
    std::array<const char*, 4> channels;
};

inline constexpr std::array<AovNames, 9> kAovNames{{
    {Aov::Color, "color", {"R", "G", "B", "A"}},
    {Aov::Depth, "depth", {"Z"}},
    {Aov::Normal, "normal", {"normal.X", "normal.Y", "normal.Z"}},
    {Aov::Albedo, "albedo", {"albedo.R", "albedo.G", "albedo.B"}},
    {Aov::Motion, "motion", {"motion.X", "motion.Y"}},
    {Aov::Prim, "object", {"object"}},
    {Aov::Material, "material", {"material"}},
    {Aov::Instance, "instance", {"instance"}},
    {Aov::Face, "face", {"face"}},
}};

/// The colour alone, as 8-bit sRGB. `colorSpace` names the one that the picture was rendered in.
std::string encodePng(const usd::Image& picture, const std::string& colorSpace, const Tone& tone);

/// Every output, without loss. The header has the chromaticities of `colorSpace`, and `attributes` as text.
std::string encodeExr(const usd::Image& picture, const std::string& colorSpace,
                      const std::map<std::string, std::string>& attributes);

}  // namespace rayloom::job
