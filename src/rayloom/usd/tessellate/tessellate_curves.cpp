#include <pxr/imaging/hd/tokens.h>

#include "rayloom/math/sampling.h"
#include "rayloom/usd/tessellate/tessellate.h"

namespace rayloom::usd {
namespace {

/// A place on a curve, as a blend of the values of each interpolation.
struct Station {
    uint32_t curve;
    std::array<uint32_t, 4> vertices;
    std::array<float, 4> vertexWeights;
    std::array<uint32_t, 2> varyings;
    float along;

    template <class ValueAt> auto blendVertices(const ValueAt& valueAt) const {
        auto sum = valueAt(vertices[0]) * vertexWeights[0];
        for (size_t i = 1; i < 4; ++i) sum += valueAt(vertices[i]) * vertexWeights[i];
        return sum;
    }

    float of(const Primvar& primvar, size_t component) const {
        const auto at = [&](size_t element) {
            return primvar.values[(primvar.indices.empty() ? element : primvar.indices[element]) * primvar.components +
                                  component];
        };
        switch (primvar.interpolation) {
        case HdInterpolationUniform: return at(curve);
        case HdInterpolationVertex: return blendVertices(at);
        case HdInterpolationVarying:
        case HdInterpolationFaceVarying: return mix(at(varyings[0]), at(varyings[1]), along);
        default: return at(0);
        }
    }
};

std::array<float, 4> cubicWeights(const TfToken& basis, float t) {
    const float s = 1 - t;
    if (basis == HdTokens->bezier) return {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
    if (basis == HdTokens->bspline)
        return {s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6, t * t * t / 6};
    return {-t * s * s / 2, (2 - t * t * (5 - 3 * t)) / 2, (2 - s * s * (5 - 3 * s)) / 2, -s * t * t / 2};
}

/// Lays stations along every curve, and counts the values that each interpolation needs.
std::vector<Station> layStations(const HdBasisCurvesTopology& topology, uint32_t stepsPerCubic, ElementCounts& counts) {
    const bool cubic = topology.GetCurveType() == HdTokens->cubic;
    const bool periodic = topology.GetCurveWrap() == HdTokens->periodic;
    const int stride = cubic && topology.GetCurveBasis() == HdTokens->bezier ? 3 : 1;
    const int order = cubic ? 4 : 2;
    const uint32_t steps = cubic ? stepsPerCubic : 1;
    const VtIntArray& indices = topology.GetCurveIndices();

    std::vector<Station> stations;
    size_t firstVertex = 0;
    counts.uniform = 0;
    for (const int size : topology.GetCurveVertexCounts()) {
        if (size < 0 || firstVertex + size > (indices.empty() ? counts.vertex : indices.size())) {
            throw Error("curveVertexCounts does not fit its {} points", counts.vertex);
        }
        const int openSpans = size < order ? 0 : (size - order) / stride + 1;
        const uint32_t spans = periodic ? size / stride : openSpans;
        const uint32_t varyingCount = periodic ? spans : spans + 1;
        for (uint32_t step = 0; spans > 0 && step <= spans * steps; ++step) {
            const uint32_t span = min(step / steps, spans - 1);
            Station station{.curve = static_cast<uint32_t>(counts.uniform),
                            .along = static_cast<float>(step - span * steps) / static_cast<float>(steps)};
            station.vertexWeights = cubic ? cubicWeights(topology.GetCurveBasis(), station.along)
                                          : std::array{1 - station.along, station.along, 0.0F, 0.0F};
            for (uint32_t i = 0; i < 4; ++i) {
                const size_t place = firstVertex + (span * stride + i % order) % size;
                station.vertices[i] = indices.empty() ? place : indices[place];
                if (station.vertices[i] >= counts.vertex)
                    throw Error("a curve uses a point past its {}", counts.vertex);
            }
            station.varyings = {static_cast<uint32_t>(counts.varying + span),
                                static_cast<uint32_t>(counts.varying + (span + 1) % varyingCount)};
            stations.push_back(station);
        }
        firstVertex += size;
        counts.varying += varyingCount;
        ++counts.uniform;
    }
    counts.faceVarying = counts.varying;
    return stations;
}

}  // namespace

Tessellation tessellate(const HdBasisCurvesTopology& topology, const TessellationInput& input) {
    const std::vector<Vec3> points = findPoints(input.primvars, input.problems);
    const auto detail = static_cast<uint32_t>(clamp(input.refineLevel, 0, 4));
    ElementCounts counts{.vertex = points.size()};
    const std::vector<Station> stations = layStations(topology, 6 + 4 * detail, counts);
    const std::optional<Primvar> widths = input.find(HdTokens->widths, counts);
    std::optional<Primvar> facings = input.find(HdTokens->normals, counts);
    if (facings && facings->components != 3) facings.reset();
    const uint32_t sides = facings ? 2 : 6 + 2 * detail;

    // With no widths, a curve is a line, which a thin tube stands in for.
    const float lineRadius = widths ? 0 : 0.003F * length(Mesh{.points = points}.bounds().extent());

    Mesh mesh;
    Attribute normals{"normals", Interpolation::Point, 3, {}};
    const auto center = [&](size_t i) {
        return stations[i].blendVertices([&](uint32_t vertex) { return points[vertex]; });
    };
    Vec3 across{};
    for (size_t i = 0; i < stations.size(); ++i) {
        const Station& station = stations[i];
        const bool first = i == 0 || stations[i - 1].curve != station.curve;
        const bool last = i + 1 == stations.size() || stations[i + 1].curve != station.curve;
        const Vec3 tangent = normalizeOr(center(last ? i : i + 1) - center(first ? i : i - 1), {0, 0, 1});
        // A tube carries its frame from ring to ring, so that it does not twist.
        if (facings)
            across = cross(tangent, {station.of(*facings, 0), station.of(*facings, 1), station.of(*facings, 2)});
        across =
            normalizeOr(first && !facings ? Vec3{} : across - tangent * dot(across, tangent), Frame::around(tangent).x);
        const float radius = widths ? station.of(*widths, 0) / 2 : lineRadius;

        const auto ring = static_cast<uint32_t>(mesh.points.size());
        for (uint32_t side = 0; side < sides; ++side) {
            const Vec2 turn = onCircle(static_cast<float>(side) / static_cast<float>(sides));
            const Vec3 outward = across * turn.x + cross(tangent, across) * turn.y;
            const Vec3 normal = facings ? cross(across, tangent) : outward;
            mesh.points.push_back(center(i) + outward * radius);
            normals.values.insert(normals.values.end(), {normal.x, normal.y, normal.z});
            if (first || (facings && side == 1)) continue;
            const uint32_t here = ring + side;
            const uint32_t next = ring + (side + 1) % sides;
            mesh.triangles.insert(mesh.triangles.end(),
                                  {{here - sides, next - sides, next}, {here - sides, next, here}});
        }
        for (uint32_t side = 2; side < sides && (first || last) && topology.GetCurveWrap() != HdTokens->periodic;
             ++side) {
            mesh.triangles.push_back(first ? Triangle{ring, ring + side, ring + side - 1}
                                           : Triangle{ring, ring + side - 1, ring + side});
        }
        mesh.sources.resize(mesh.triangles.size(), {station.curve, 0});
    }

    mesh.attributes.push_back(std::move(normals));
    for (const TfToken& name : input.wanted) {
        const std::optional<Primvar> primvar = input.find(name, counts);
        if (!primvar) continue;
        const bool constant = primvar->interpolation == HdInterpolationConstant;
        Attribute attribute{
            primvar->name, constant ? Interpolation::Constant : Interpolation::Point, primvar->components, {}};
        for (size_t i = 0; i < (constant ? 1 : mesh.points.size()) * primvar->components; ++i) {
            attribute.values.push_back(
                constant ? primvar->values[i]
                         : stations[i / primvar->components / sides].of(*primvar, i % primvar->components));
        }
        mesh.attributes.push_back(std::move(attribute));
    }
    return {std::move(mesh)};
}

}  // namespace rayloom::usd
