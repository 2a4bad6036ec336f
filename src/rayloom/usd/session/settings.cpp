#include "rayloom/usd/session/settings.h"

#include <pxr/usd/usd/property.h>

namespace rayloom::usd {
namespace {

/// Throws for a type that no option has.
OptionValue optionValueOf(const Option& option, const VtValue& value) {
    if (value.IsHolding<bool>()) return value.UncheckedGet<bool>();
    if (value.CanCast<std::string>()) return valueOr(value, std::string());
    if (value.CanCast<double>()) return option.valueOf(valueOr(value, 0.0));
    throw BadArgument("{} has the type {}, and must be {}", option.setting(), value.GetTypeName(), option.expected());
}

template <class T> void readSetting(const Option& option, const VtValue& value, T& member) {
    if constexpr (std::is_same_v<T, std::string>) {
        // An unknown mode or device is refused where it is used: to take another could take hours.
        if (value.CanCast<std::string>()) return void(member = valueOr(value, member));
    }
    option.assign(member, optionValueOf(option, value), option.setting());
}

std::string labelOf(const Option& option) {
    if (option.isText()) return format("{} ({})", option.help, option.expected());
    if (option.initialWord == nullptr) return option.help;
    return format("{} ({}: {})", option.help, describe(option.initialValue()), option.initialWord);
}

}  // namespace

HdRenderSettingDescriptorList settingDescriptors() {
    HdRenderSettingDescriptorList descriptors;
    const Options defaults;
    forEachOption(defaults, [&](const Option& option, const auto& member) {
        if (option.reach != Option::Reach::Hidden)
            descriptors.push_back({labelOf(option), TfToken(option.setting()), VtValue(member)});
    });
    return descriptors;
}

Problems readSettings(const std::function<VtValue(const TfToken&)>& valueOf, Options& options) {
    Problems problems;
    forEachOption(options, [&](const Option& option, auto& member) {
        const VtValue value = valueOf(TfToken(option.setting()));
        if (value.IsEmpty()) return;
        if (const auto fault = faultIn([&] { readSetting(option, value, member); }))
            problems.push_back(*fault + ", so it is ignored");
    });
    return problems;
}

Problems unknownSettings(const UsdPrim& prim) {
    Problems problems;
    const Options defaults;
    for (const UsdProperty& property : prim.GetAuthoredPropertiesInNamespace("rayloom")) {
        const std::string& name = property.GetName().GetString();
        bool isKnown = false;
        forEachOption(defaults, [&](const Option& option, const auto&) { isKnown |= option.setting() == name; });
        if (!isKnown) problems.push_back(format("there is no setting {}, so it is ignored", name));
    }
    return problems;
}

void writeSettings(const Options& options, HdRenderDelegate& delegate) {
    forEachOption(options, [&](const Option& option, const auto& member) {
        delegate.SetRenderSetting(TfToken(option.setting()), VtValue(member));
    });
}

}  // namespace rayloom::usd
