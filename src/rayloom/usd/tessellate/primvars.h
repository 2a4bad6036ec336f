#pragma once

#include <pxr/imaging/hd/sceneDelegate.h>

#include <map>
#include <optional>
#include <span>

#include "rayloom/device/parallel.h"
#include "rayloom/scene/geometry/attribute.h"
#include "rayloom/usd/convert.h"
#include "rayloom/usd/problems.h"

namespace rayloom::usd {

/// As Hydra hands it over. Copies share their arrays.
struct RawPrimvar {
    HdInterpolation interpolation;
    VtValue value;
    VtIntArray indices;
    /// Set for a colour. Empty is linear Rec.709.
    std::optional<TfToken> colorSpace;

    bool operator==(const RawPrimvar&) const = default;
};

using RawPrimvars = std::map<TfToken, RawPrimvar>;

RawPrimvars readPrimvars(HdSceneDelegate& delegate, const SdfPath& id);

/// A primvar's numbers as floats.
struct Primvar {
    std::string name;
    HdInterpolation interpolation = HdInterpolationConstant;
    uint8_t components = 0;
    std::vector<float> values;
    /// Only a face-varying primvar has these: subdivision needs to know which corners share a value.
    VtIntArray indices;

    size_t size() const { return values.size() / components; }

    /// The values of the elements `elementAt(0)` to `elementAt(count - 1)`.
    template <class ElementAt> Attribute gather(Interpolation rate, size_t count, const ElementAt& elementAt) const {
        Attribute attribute{name, rate, components, std::vector<float>(count * components)};
        forEachIndex(count, [&](size_t i) {
            std::copy_n(&values[static_cast<size_t>(elementAt(i)) * components], components,
                        &attribute.values[i * components]);
        });
        return attribute;
    }
};

/// How many values a prim needs for each interpolation.
struct ElementCounts {
    size_t uniform = 1, varying = 0, vertex = 0, faceVarying = 0, instance = 0;

    size_t of(HdInterpolation interpolation) const;
};

/// Exactly as many values as `counts` asks for. Nothing and a problem if it is unusable.
std::optional<Primvar> readPrimvar(const TfToken& name, const RawPrimvar& raw, const ElementCounts& counts,
                                   Problems& problems);
/// The same, and nothing if it is missing.
std::optional<Primvar> findPrimvar(const RawPrimvars& primvars, const TfToken& name, const ElementCounts& counts,
                                   Problems& problems);

/// Notes a problem if any point is not finite.
std::vector<Vec3> findPoints(const RawPrimvars& primvars, Problems& problems);

}  // namespace rayloom::usd
