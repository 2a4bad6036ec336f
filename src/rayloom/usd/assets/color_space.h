// Colours as USD gives them, in the rendering colour space.
#pragma once

#include <pxr/usd/usd/attribute.h>

#include "rayloom/image/color_encoding.h"
#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

/// What the nearest ColorSpaceAPI at or above a prim names, or nothing. Unlike `ComputeColorSpaceName`, it keeps the
/// names that OpenUSD does not know. In a prototype, one instance answers for all.
TfToken inheritedColorSpace(UsdPrim prim);

/// An attribute's `colorSpace` metadata, or else what it inherits. Hydra delivers only the first.
TfToken colorSpaceOf(const UsdAttribute& attribute);

/// Nothing for an empty name. An unknown one also gives a problem.
std::optional<ColorEncoding> findColorSpace(const std::string& name, Problems& problems);

class ColorConverter {
public:
    explicit ColorConverter(const std::string& renderingSpace) : primaries_(renderingPrimaries(renderingSpace)) {}

    /// An empty or unknown `source` is linear Rec.709.
    Vec3 fromSpace(Vec3 color, const TfToken& source, Problems& problems) const {
        return transformFrom(source, problems)(color);
    }
    /// The same, for many colours.
    ColorTransform transformFrom(const TfToken& source, Problems& problems) const;

private:
    Primaries primaries_;
};

}  // namespace rayloom::usd
