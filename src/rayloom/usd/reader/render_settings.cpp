#include "rayloom/usd/reader/render_settings.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdShade/tokens.h>

namespace rayloom::usd {

UsdRenderSettings findRenderSettings(const UsdStageWeakPtr& stage) {
    if (UsdRenderSettings named = UsdRenderSettings::GetStageRenderSettings(stage)) return named;
    for (const UsdPrim& prim : stage->Traverse()) {
        if (prim.IsA<UsdRenderSettings>()) return UsdRenderSettings(prim);
    }
    return UsdRenderSettings();
}

TfTokenVector bindingPurposes(const UsdRenderSettings& settings) {
    const TfToken& all = UsdShadeTokens->allPurpose;
    VtTokenArray authored;
    if (!settings || !settings.GetMaterialBindingPurposesAttr().HasAuthoredValue() ||
        !settings.GetMaterialBindingPurposesAttr().Get(&authored) || authored.empty())
        return {UsdShadeTokens->full, all, UsdShadeTokens->preview};
    TfTokenVector purposes(authored.cbegin(), authored.cend());
    std::ranges::replace(purposes, TfToken("allPurpose"), all);
    // As in UsdShade, every purpose falls back on this one.
    if (std::ranges::count(purposes, all) == 0) purposes.push_back(all);
    return purposes;
}

}  // namespace rayloom::usd
