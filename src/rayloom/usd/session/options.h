// The options of a scene from USD. One that is listed here reaches Hydra's settings, a stage's `rayloom:*` attributes,
// the command line and `rayloom.render`.
#pragma once

#include "rayloom/api/options.h"
#include "rayloom/render/frame_renderer.h"

namespace rayloom::usd {

/// "auto", "cpu", "cuda" or "cuda:N".
bool namesDevice(const std::string& id);

inline constexpr Option kDevice{.name = "device",
                                .initial = "auto",
                                .help = "What renders; auto takes a GPU if there is one",
                                .form = "auto, cpu, cuda or cuda:N",
                                .hasForm = namesDevice};
inline constexpr Option kRefine{
    .name = "refine", .initial = -1, .help = "Levels of subdivision", .initialWord = "auto", .most = 8};
inline constexpr Option kVisibleLights{
    .name = "visibleLights", .initial = false, .help = "The camera sees the lights that do not say otherwise"};
inline constexpr Option kTimeLimit{.name = "timeLimit",
                                   .initial = 0.0F,
                                   .help = "Stop each frame after this many seconds of sampling",
                                   .initialWord = "none",
                                   .least = 1e-6,
                                   .most = 1e9};
inline constexpr Option kNoise{.name = "noise",
                               .initial = 0.0F,
                               .help = "Stop each frame at this estimated relative error, as in 0.05",
                               .initialWord = "none",
                               .least = 1e-6,
                               .most = 1e3};
inline constexpr Option kFastBuild{.name = "fastBuild",
                                   .initial = false,
                                   .help = "Prefer fast builds to fast tracing",
                                   .reach = Option::Reach::Settings};
inline constexpr Option kDepthOfField{
    .name = "depthOfField", .initial = true, .help = "Depth of field", .reach = Option::Reach::Settings};
inline constexpr Option kOpaqueDomes{.name = "opaqueDomes",
                                     .initial = true,
                                     .help = "Visible domes count towards alpha",
                                     .reach = Option::Reach::Settings};
inline constexpr Option kShowDomes{.name = "showDomes",
                                   .initial = true,
                                   .help = "The camera sees domes",
                                   .settingName = "domeLightCameraVisibility",
                                   .reach = Option::Reach::Hidden};
inline constexpr Option kColorSpace{.name = "colorSpace",
                                    .initial = "lin_rec709_scene",
                                    .help = "What pictures are in, by its name in GfColorSpace",
                                    .settingName = "renderingColorSpace",
                                    .reach = Option::Reach::Hidden};
inline constexpr Option kFirstSample{.name = "firstSample",
                                     .initial = 0,
                                     .help = "Where this process's share of a frame's samples starts",
                                     .most = StopRule::kMostSamples,
                                     .reach = Option::Reach::Hidden};
inline constexpr Option kFrame{.name = "frame",
                               .initial = 0,
                               .help = "A change starts a new frame for the motion output, even if nothing has moved",
                               .least = INT32_MIN,
                               .most = INT32_MAX,
                               .reach = Option::Reach::Hidden};

/// What the delegate's render settings say.
struct Options {
    static constexpr int kAutoRefine = std::get<int>(kRefine.initial);
    static constexpr int kMostRefineLevel = static_cast<int>(kRefine.most);

    std::string device = kDevice.initialAs<std::string>();
    std::string mode = option::kMode.initialAs<std::string>();
    int samples = option::kSamples.initialAs<int>();
    float timeLimit = kTimeLimit.initialAs<float>();
    float noise = kNoise.initialAs<float>();
    int bounces = option::kBounces.initialAs<int>();
    int seed = option::kSeed.initialAs<int>();
    int supersampling = option::kSupersampling.initialAs<int>();
    int firstSample = kFirstSample.initialAs<int>();
    int refineLevel = kRefine.initialAs<int>();
    std::string colorSpace = kColorSpace.initialAs<std::string>();
    bool visibleLights = kVisibleLights.initialAs<bool>();
    bool fastBuild = kFastBuild.initialAs<bool>();
    bool depthOfField = kDepthOfField.initialAs<bool>();
    bool showDomes = kShowDomes.initialAs<bool>();
    bool opaqueDomes = kOpaqueDomes.initialAs<bool>();
    int frame = kFrame.initialAs<int>();

    StopRule stopRule() const { return {static_cast<uint32_t>(samples), timeLimit, noise}; }
    /// Throws if there is no such mode.
    RenderSettings settings(uint32_t width, uint32_t height) const;
    bool operator==(const Options&) const = default;
};

/// Calls `visit(option, member)` for those that loading a scene takes. `options` are `Options` or `OpenOptions`.
template <class AnyOptions, class Visit> void forEachSceneOption(AnyOptions& options, const Visit& visit) {
    visit(kDevice, options.device);
    visit(kRefine, options.refineLevel);
    visit(kVisibleLights, options.visibleLights);
}

template <class AnyOptions, class Visit> void forEachOption(AnyOptions& options, const Visit& visit) {
    forEachSceneOption(options, visit);
    forEachSamplingOption(options, visit);
    visit(kTimeLimit, options.timeLimit);
    visit(kNoise, options.noise);
    visit(kFastBuild, options.fastBuild);
    visit(kDepthOfField, options.depthOfField);
    visit(kOpaqueDomes, options.opaqueDomes);
    visit(kShowDomes, options.showDomes);
    visit(kColorSpace, options.colorSpace);
    visit(kFirstSample, options.firstSample);
    visit(kFrame, options.frame);
}

/// Sets those that are given, and leaves the rest. Throws if one is out of range.
void applyOptions(const OptionValues& given, Options& options);

}  // namespace rayloom::usd
