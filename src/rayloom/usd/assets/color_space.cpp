#include "rayloom/usd/assets/color_space.h"

#include <pxr/usd/pcp/primIndex.h>
#include <pxr/usd/usd/colorSpaceAPI.h>

namespace rayloom::usd {

TfToken inheritedColorSpace(UsdPrim prim) {
    // A prototype has no ancestors, but its prims are composed at one of its instances.
    if (prim && prim.IsInPrototype() && !prim.IsPrototype())
        prim = prim.GetStage()->GetPrimAtPath(prim.GetPrimIndex().GetPath());
    TfToken name;
    for (; prim && name.IsEmpty(); prim = prim.GetParent()) {
        if (prim.HasAPI<UsdColorSpaceAPI>()) UsdColorSpaceAPI(prim).GetColorSpaceNameAttr().Get(&name);
    }
    return name;
}

TfToken colorSpaceOf(const UsdAttribute& attribute) {
    if (!attribute) return {};
    const TfToken own = attribute.GetColorSpace();
    return own.IsEmpty() ? inheritedColorSpace(attribute.GetPrim()) : own;
}

std::optional<ColorEncoding> findColorSpace(const std::string& name, Problems& problems) {
    if (name.empty()) return {};
    const std::optional<ColorEncoding> found = ColorEncoding::named(name);
    if (!found) problems.push_back(format("the colour space '{}' is unknown, and is ignored", name));
    return found;
}

ColorTransform ColorConverter::transformFrom(const TfToken& source, Problems& problems) const {
    return {findColorSpace(source.GetString(), problems).value_or(ColorEncoding{}), primaries_};
}

}  // namespace rayloom::usd
