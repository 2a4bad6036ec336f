#pragma once

#include <pxr/usd/sdf/assetPath.h>
#include <pxr/usd/usd/attribute.h>

#include "rayloom/usd/convert.h"

namespace rayloom::usd {

enum class TextureUse : uint8_t {
    Color,
    /// Linear unless `colorSpace` says otherwise, and never moved to another gamut.
    Data,
    /// A colour. A cube map becomes a lat-long one.
    Light,
};

struct TextureRequest {
    /// Resolved if USD could, and else as authored. May hold `<UDIM>`.
    std::string file;
    /// Where an unresolved `file` would be, with slashes, beside the layer that authored it.
    std::string anchored;
    TextureUse use = TextureUse::Color;
    /// Empty, the file decides.
    std::string colorSpace;
    std::string renderingSpace;

    /// Without the `attribute` that holds it, a relative path that USD could not resolve is not looked for.
    static TextureRequest of(const SdfAssetPath& path, const UsdAttribute& attribute);
    static TextureRequest ofLight(const SdfAssetPath& path, const TfToken& colorSpace,
                                  const std::string& renderingSpace, const UsdAttribute& attribute = {});

    auto operator<=>(const TextureRequest&) const = default;
};

}  // namespace rayloom::usd
