#pragma once

#include <string>

#include "rayloom/render/frame_renderer.h"

namespace rayloom::usd {

/// What the delegate's render settings say.
struct Options {
    static constexpr int kMostRefineLevel = 8;

    std::string device = "auto";
    /// One of `modeNames`.
    std::string mode = "path";
    int samples = 128;
    /// In seconds. With this and `noise`, 0 is no limit.
    float timeLimit = 0;
    float noise = 0;
    int bounces = RenderSettings::kUnlimitedBounces;
    int seed = 0;
    /// For a preview, which heeds none of the five above.
    int supersampling = 1;
    /// See `RenderSettings`.
    int firstSample = 0;
    /// The least level of subdivision. A host's complexity can ask for more.
    int refineLevel = 0;
    /// What pictures are in, by its name in `GfColorSpace`.
    std::string colorSpace = "lin_rec709_scene";
    /// Whether the camera sees the lights that do not say.
    bool visibleLights = false;
    /// Trees that build sooner and trace slower.
    bool fastBuild = false;
    bool depthOfField = true;
    bool showDomes = true;
    /// Whether a dome that the camera sees counts towards alpha.
    bool opaqueDomes = true;
    /// A change of it starts a new frame for the motion output, even if nothing has moved.
    int frame = 0;

    StopRule stopRule() const { return {static_cast<uint32_t>(samples), timeLimit, noise}; }
    bool operator==(const Options&) const = default;
};

}  // namespace rayloom::usd
