#include <pxr/imaging/hd/tokens.h>

#include "rayloom/scene/geometry/shapes.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {

Tessellation tessellate(const PointCloud& /*topology*/, const TessellationInput& input) {
    const std::vector<Vec3> points = findPoints(input.primvars, input.problems);
    const ElementCounts counts{1, points.size(), points.size(), points.size()};
    const auto perPoint = [&](const TfToken& name) {
        std::optional<Primvar> primvar = input.find(name, counts);
        if (!primvar) return primvar;
        const bool shared = counts.of(primvar->interpolation) < points.size();
        const auto elementAt = [&](size_t i) -> size_t {
            if (shared) return 0;
            return primvar->indices.empty() ? i : std::as_const(primvar->indices)[i];
        };
        primvar->values = primvar->gather({}, points.size(), elementAt).values;
        return primvar;
    };

    Tessellation result{.mesh = makeSphere(5), .copies = {}};
    const std::optional<Primvar> widths = perPoint(HdTokens->widths);
    result.copies.reserve(points.size());
    for (size_t i = 0; i < points.size(); ++i) {
        const double radius = widths ? widths->values[i * widths->components] / 2 : 0.5;
        result.copies.push_back(AffineD::translating(points[i].as<double>()) * AffineD::scaling(Vec3d::all(radius)));
    }
    for (const TfToken& name : input.wanted) {
        if (std::optional<Primvar> primvar = perPoint(name)) result.copyPrimvars.push_back(*std::move(primvar));
    }
    return result;
}

}  // namespace rayloom::usd
