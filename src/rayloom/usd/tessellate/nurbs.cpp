#include "rayloom/usd/tessellate/nurbs.h"

#include <pxr/base/gf/vec4f.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/pxOsd/tokens.h>

namespace rayloom::usd {
namespace {

constexpr int kMostOrder = 32;
constexpr size_t kMostSamples = 4'000'000;

/// The elements that one sample blends, and their weights.
using Stencil = std::vector<std::pair<size_t, double>>;

/// For each way in which a primvar can vary.
struct Sample {
    Stencil vertex, varying;
};

/// The Cox-de Boor recurrence, for the `order` functions that are not zero in the span that starts at `knots[span]`.
Stencil basisAt(const NurbsBasis& basis, int span, double t) {
    std::array<double, kMostOrder> values{1};
    for (int degree = 1; degree < basis.order; ++degree) {
        double carried = 0;
        for (int i = 0; i < degree; ++i) {
            const double low = basis.knots[span + 1 + i - degree];
            const double high = basis.knots[span + 1 + i];
            const double share = values[i] / (high - low);
            values[i] = std::exchange(carried, share * (t - low)) + share * (high - t);
        }
        values[degree] = carried;
    }
    Stencil stencil;
    for (int i = 0; i < basis.order; ++i) stencil.emplace_back(span + 1 - basis.order + i, values[i]);
    return stencil;
}

/// `steps` is for each span that is curved.
std::vector<Sample> samplesOf(const NurbsBasis& basis, int steps) {
    if (basis.order < 2 || basis.order > min(basis.count, kMostOrder) ||
        std::ssize(basis.knots) != int64_t{basis.count} + basis.order || !std::ranges::is_sorted(basis.knots) ||
        !std::ranges::all_of(basis.knots, [](double knot) { return std::isfinite(knot); })) {
        throw Error("{} knots do not make a NURBS of order {} with {} points", basis.knots.size(), basis.order,
                    basis.count);
    }
    const bool isTrimmed = basis.range[0] < basis.range[1];
    steps = basis.order == 2 ? 1 : steps;
    std::vector<Sample> samples;
    for (int span = basis.order - 1; span < basis.count; ++span) {
        const double low = basis.knots[span];
        const double high = basis.knots[span + 1];
        const double from = isTrimmed ? max(low, basis.range[0]) : low;
        const double to = isTrimmed ? min(high, basis.range[1]) : high;
        for (int step = samples.empty() ? 0 : 1; from < to && step <= steps; ++step) {
            const double t = from + (to - from) * step / steps;
            const double along = (t - low) / (high - low);
            const size_t segment = span + 1 - basis.order;
            samples.push_back({basisAt(basis, span, t), {{segment, 1 - along}, {segment + 1, along}}});
        }
    }
    return samples;
}

size_t varyingCount(const NurbsBasis& basis) { return basis.count - basis.order + 2; }

/// Fewer for many spans, which then follow the shape more closely by themselves.
int stepsFor(double spans, double dimensions) {
    return static_cast<int>(clamp(std::pow(kMostSamples / 16.0 / max(1.0, spans), 1 / dimensions), 1.0, 32.0));
}

void resample(std::vector<Sample>& samples, std::span<const double> weights, const ElementCounts& counts,
              RawPrimvars& primvars, Problems& problems) {
    if (!weights.empty() && weights.size() != counts.vertex)
        throw Error("it has {} pointWeights for {} points", weights.size(), counts.vertex);
    for (Sample& sample : weights.empty() ? std::span<Sample>() : std::span(samples)) {
        double total = 0;
        for (auto& [point, weight] : sample.vertex) total += weight *= weights[point];
        for (auto& [point, weight] : sample.vertex) weight /= total;
    }
    RawPrimvars sampled;
    for (const auto& [name, raw] : primvars) {
        if (raw.interpolation <= HdInterpolationUniform) {
            sampled[name] = raw;
            continue;
        }
        RawPrimvar flat = raw;
        if (raw.interpolation == HdInterpolationFaceVarying) flat.interpolation = HdInterpolationVarying;
        const std::optional<Primvar> values = readPrimvar(name, flat, counts, problems);
        if (!values && name == HdTokens->points) throw Error("it has too few points");
        if (!values) continue;
        const auto blend = [&]<class T>(VtArray<T> result) {
            auto* out = reinterpret_cast<float*>(result.data());
            for (const Sample& sample : samples) {
                for (size_t i = 0; i < values->components; ++i) {
                    double sum = 0;
                    for (const auto& [element, weight] :
                         raw.interpolation == HdInterpolationVertex ? sample.vertex : sample.varying)
                        sum += weight * values->values[element * values->components + i];
                    *out++ = static_cast<float>(sum);
                }
            }
            sampled[name] = {HdInterpolationVertex, VtValue::Take(result), {}, raw.colorSpace};
        };
        if (values->components == 1) blend(VtFloatArray(samples.size()));
        if (values->components == 2) blend(VtVec2fArray(samples.size()));
        if (values->components == 3) blend(VtVec3fArray(samples.size()));
        if (values->components == 4) blend(VtVec4fArray(samples.size()));
    }
    primvars = std::move(sampled);
}

Stencil product(const Stencil& u, const Stencil& v, size_t rowLength) {
    Stencil both;
    for (const auto& [row, rowWeight] : v) {
        for (const auto& [column, weight] : u) both.emplace_back(row * rowLength + column, weight * rowWeight);
    }
    return both;
}

}  // namespace

HdBasisCurvesTopology sampleNurbsCurves(std::span<const NurbsBasis> curves, std::span<const double> weights,
                                        RawPrimvars& primvars, Problems& problems) {
    double spans = 0;
    for (const NurbsBasis& curve : curves) spans += curve.count;
    std::vector<Sample> samples;
    VtIntArray sizes;
    ElementCounts counts;
    for (const NurbsBasis& curve : curves) {
        const size_t before = samples.size();
        for (Sample& sample : samplesOf(curve, max(4, stepsFor(spans, 1)))) {
            for (auto& [element, weight] : sample.vertex) element += counts.vertex;
            for (auto& [element, weight] : sample.varying) element += counts.varying;
            samples.push_back(std::move(sample));
        }
        sizes.push_back(static_cast<int>(samples.size() - before));
        counts.vertex += curve.count;
        counts.varying += varyingCount(curve);
    }
    resample(samples, weights, counts, primvars, problems);
    return {HdTokens->linear, {}, HdTokens->nonperiodic, sizes, {}};
}

HdMeshTopology sampleNurbsPatch(const NurbsBasis& u, const NurbsBasis& v, std::span<const double> weights,
                                const TfToken& orientation, RawPrimvars& primvars, Problems& problems) {
    const int steps = stepsFor(16.0 * u.count * v.count, 2);
    const std::vector<Sample> columns = samplesOf(u, steps);
    const std::vector<Sample> rows = samplesOf(v, steps);
    if (columns.size() * rows.size() > kMostSamples) throw Error("it has more than {} control points", kMostSamples);
    std::vector<Sample> samples;
    VtIntArray corners;
    VtIntArray segments;
    const auto width = static_cast<int>(columns.size());
    for (size_t row = 0; row < rows.size(); ++row) {
        for (size_t column = 0; column < columns.size(); ++column) {
            const auto here = static_cast<int>(samples.size());
            samples.push_back({product(columns[column].vertex, rows[row].vertex, u.count),
                               product(columns[column].varying, rows[row].varying, varyingCount(u))});
            if (row == 0 || column == 0) continue;
            for (const int corner : {here - width - 1, here - width, here, here - 1}) corners.push_back(corner);
            segments.push_back(static_cast<int>(rows[row].varying.front().first * (varyingCount(u) - 1) +
                                                columns[column].varying.front().first));
        }
    }
    resample(samples, weights,
             {.varying = varyingCount(u) * varyingCount(v), .vertex = static_cast<size_t>(u.count) * v.count}, primvars,
             problems);
    for (auto& [name, primvar] : primvars) {
        if (primvar.interpolation != HdInterpolationUniform) continue;
        VtIntArray indices = segments;
        for (int& index : indices)
            index = static_cast<size_t>(index) < primvar.indices.size() ? std::as_const(primvar.indices)[index] : index;
        primvar.indices = indices;
    }
    return {PxOsdOpenSubdivTokens->catmullClark, orientation, VtIntArray(segments.size(), 4), corners};
}

}  // namespace rayloom::usd
