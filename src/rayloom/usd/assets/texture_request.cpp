#include "rayloom/usd/assets/texture_request.h"

#include <pxr/usd/sdf/layer.h>
#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/propertySpec.h>

namespace rayloom::usd {
namespace {

SdfLayerHandle authoringLayer(const UsdAttribute& attribute) {
    if (!attribute) return {};
    for (const SdfPropertySpecHandle& spec : attribute.GetPropertyStack(UsdTimeCode::EarliestTime())) {
        if (spec->HasDefaultValue() || spec->GetLayer()->GetNumTimeSamplesForPath(spec->GetPath()) > 0)
            return spec->GetLayer();
    }
    return {};
}

}  // namespace

TextureRequest TextureRequest::of(const SdfAssetPath& path, const UsdAttribute& attribute) {
    if (!path.GetResolvedPath().empty() || path.GetAssetPath().empty()) return {.file = path.GetResolvedPath()};
    TextureRequest request{.file = path.GetAssetPath()};
    const std::string slashed = TfStringReplace(request.file, "\\", "/");
    if (slashed.starts_with('/')) {
        request.anchored = slashed;
    } else if (const SdfLayerHandle layer = authoringLayer(attribute)) {
        request.anchored = SdfComputeAssetPathRelativeToLayer(layer, "./" + slashed);
    }
    return request;
}

TextureRequest TextureRequest::ofLight(const SdfAssetPath& path, const TfToken& colorSpace,
                                       const std::string& renderingSpace, const UsdAttribute& attribute) {
    TextureRequest request = of(path, attribute);
    request.use = TextureUse::Light;
    request.colorSpace = colorSpace.GetString();
    request.renderingSpace = renderingSpace;
    return request;
}

}  // namespace rayloom::usd
