#include "rayloom/usd/delegate/settings.h"

#include <pxr/imaging/hd/tokens.h>

namespace rayloom::usd {
namespace {

/// Calls `visit(key, label, value)` for each setting. One without a label stays out of the panel.
template <class AnyOptions, class Visit> void forEachSetting(AnyOptions& options, const Visit& visit) {
    visit(TfToken("rayloom:device"), "Device (auto, cpu, cuda or cuda:N)", options.device);
    visit(TfToken("rayloom:mode"), "Mode (path, restir or preview)", options.mode);
    visit(TfToken("rayloom:samples"), "Samples per pixel", options.samples);
    visit(TfToken("rayloom:timeLimit"), "Stop after this many seconds (0: never)", options.timeLimit);
    visit(TfToken("rayloom:noise"), "Stop at this relative noise (0: never)", options.noise);
    visit(TfToken("rayloom:bounces"), "Most bounces", options.bounces);
    visit(TfToken("rayloom:seed"), "Seed", options.seed);
    visit(TfToken("rayloom:supersample"), "Preview points across a pixel", options.supersampling);
    visit(TfToken("rayloom:refine"), "Least subdivision level", options.refineLevel);
    visit(TfToken("rayloom:fastBuild"), "Prefer fast builds to fast tracing", options.fastBuild);
    visit(TfToken("rayloom:depthOfField"), "Depth of field", options.depthOfField);
    visit(TfToken("rayloom:opaqueDomes"), "Visible domes count towards alpha", options.opaqueDomes);
    visit(TfToken("rayloom:visibleLights"), "The camera sees lights", options.visibleLights);
    visit(TfToken("renderingColorSpace"), nullptr, options.colorSpace);
    visit(TfToken("rayloom:firstSample"), nullptr, options.firstSample);
    visit(TfToken("rayloom:frame"), nullptr, options.frame);
    visit(HdRenderSettingsTokens->domeLightCameraVisibility, nullptr, options.showDomes);
}

}  // namespace

HdRenderSettingDescriptorList settingDescriptors() {
    HdRenderSettingDescriptorList descriptors;
    const Options defaults;
    forEachSetting(defaults, [&](const TfToken& key, const char* label, const auto& value) {
        if (label != nullptr) descriptors.push_back({label, key, VtValue(value)});
    });
    return descriptors;
}

void readSettings(const std::function<VtValue(const TfToken&)>& valueOf, Options& options) {
    forEachSetting(options,
                   [&](const TfToken& key, const char*, auto& value) { value = valueOr(valueOf(key), value); });
    options.samples = max(options.samples, 1);
    options.bounces = clamp<int>(options.bounces, 0, RenderSettings::kUnlimitedBounces);
    options.supersampling = clamp<int>(options.supersampling, 1, RenderSettings::kMostSupersampling);
    options.refineLevel = clamp(options.refineLevel, 0, Options::kMostRefineLevel);
}

void writeSettings(const Options& options, HdRenderDelegate& delegate) {
    forEachSetting(options, [&](const TfToken& key, const char*, const auto& value) {
        delegate.SetRenderSetting(key, VtValue(value));
    });
}

}  // namespace rayloom::usd
