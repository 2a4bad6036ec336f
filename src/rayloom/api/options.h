// The options that every renderer has, whether its scene comes from arrays or from USD.
#pragma once

#include <array>

#include "rayloom/render/settings.h"
#include "rayloom/util/option.h"

namespace rayloom {
namespace option {

/// In the order of `RenderMode`.
inline constexpr std::array kModeNames{"path", "restir", "preview"};

inline constexpr Option kMode{
    .name = "mode", .initial = "path", .help = "How light is computed", .choices = kModeNames};
inline constexpr Option kSamples{.name = "samples",
                                 .initial = 128,
                                 .help = "Samples per pixel",
                                 .least = 1,
                                 .most = StopRule::kMostSamples,
                                 .flagName = "spp"};
inline constexpr Option kBounces{.name = "bounces",
                                 .initial = int{RenderSettings::kUnlimitedBounces},
                                 .help = "Most bounces; 1 is direct light only",
                                 .initialWord = "unlimited",
                                 .most = RenderSettings::kUnlimitedBounces,
                                 .saturates = true};
inline constexpr Option kSeed{.name = "seed",
                              .initial = 0,
                              .help = "The same seed on the same device gives the same picture",
                              .least = INT32_MIN,
                              .most = UINT32_MAX};
inline constexpr Option kSupersampling{.name = "supersample",
                                       .initial = 1,
                                       .help = "A preview takes N by N points in each pixel",
                                       .least = 1,
                                       .most = RenderSettings::kMostSupersampling};

}  // namespace option

/// Throws if there is no such mode.
inline RenderMode modeNamed(const std::string& name) {
    RenderMode mode{};
    option::kMode.assign(mode, name, "the mode");
    return mode;
}

/// Calls `visit(option, member)` for each. `options` are `RenderOptions` or `usd::Options`.
template <class Options, class Visit> void forEachSamplingOption(Options& options, const Visit& visit) {
    visit(option::kMode, options.mode);
    visit(option::kSamples, options.samples);
    visit(option::kBounces, options.bounces);
    visit(option::kSeed, options.seed);
    visit(option::kSupersampling, options.supersampling);
}

/// What the kernels need of either.
template <class Options> RenderSettings settingsOf(const Options& options, uint32_t width, uint32_t height) {
    RenderSettings settings{.width = width,
                            .height = height,
                            .bounces = min(static_cast<uint32_t>(options.bounces), RenderSettings::kUnlimitedBounces),
                            .seed = static_cast<uint32_t>(options.seed),
                            .supersampling = static_cast<uint32_t>(options.supersampling)};
    option::kMode.assign(settings.mode, option::kMode.valueOf(options.mode), "the mode");
    return settings;
}

}  // namespace rayloom
