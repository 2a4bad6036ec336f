#include "rayloom/usd/tessellate/primvars.h"

#include <pxr/base/gf/half.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/types.h>

#include <numeric>

#include "rayloom/bvh/node.h"

namespace rayloom::usd {
namespace {

/// False for a type that is not one to four numbers.
bool readNumbers(const VtValue& value, Primvar& primvar) {
    const HdTupleType type = HdGetValueTupleType(value);
    const size_t components = HdGetComponentCount(type.type);
    if (components < 1 || components > 4) return false;
    primvar.components = static_cast<uint8_t>(components);
    const auto read = [&]<class T>(const T* first) {
        primvar.values.assign(first, first + type.count * components);
        return true;
    };
    const void* data = HdGetValueData(value);
    switch (HdGetComponentType(type.type)) {
    case HdTypeFloat: return read(static_cast<const float*>(data));
    case HdTypeDouble: return read(static_cast<const double*>(data));
    case HdTypeHalfFloat: return read(static_cast<const GfHalf*>(data));
    case HdTypeInt32: return read(static_cast<const int32_t*>(data));
    default: return false;
    }
}

}  // namespace

RawPrimvars readPrimvars(HdSceneDelegate& delegate, const SdfPath& id) {
    RawPrimvars primvars;
    for (int kind = 0; kind < HdInterpolationCount; ++kind) {
        for (const HdPrimvarDescriptor& descriptor :
             delegate.GetPrimvarDescriptors(id, static_cast<HdInterpolation>(kind))) {
            RawPrimvar primvar{descriptor.interpolation};
            primvar.value = descriptor.indexed ? delegate.GetIndexedPrimvar(id, descriptor.name, &primvar.indices)
                                               : delegate.Get(id, descriptor.name);
            const bool empty =
                primvar.value.IsEmpty() || (primvar.value.IsArrayValued() && primvar.value.GetArraySize() == 0);
            if (descriptor.role == HdPrimvarRoleTokens->color) primvar.colorSpace.emplace();
            if (!empty) primvars[descriptor.name] = std::move(primvar);
        }
    }
    return primvars;
}

size_t ElementCounts::of(HdInterpolation interpolation) const {
    switch (interpolation) {
    case HdInterpolationUniform: return uniform;
    case HdInterpolationVarying: return varying;
    case HdInterpolationVertex: return vertex;
    case HdInterpolationFaceVarying: return faceVarying;
    case HdInterpolationInstance: return instance;
    default: return 1;
    }
}

std::optional<Primvar> findPrimvar(const RawPrimvars& primvars, const TfToken& name, const ElementCounts& counts,
                                   Problems& problems) {
    const auto found = primvars.find(name);
    return found == primvars.end() ? std::nullopt : readPrimvar(name, found->second, counts, problems);
}

std::optional<Primvar> readPrimvar(const TfToken& name, const RawPrimvar& raw, const ElementCounts& counts,
                                   Problems& problems) {
    const auto ignore = [&](const std::string& cause) {
        problems.push_back(format("primvar '{}' is ignored: {}", name.GetString(), cause));
        return std::nullopt;
    };

    Primvar primvar{name.GetString(), raw.interpolation};
    if (!readNumbers(raw.value, primvar)) return ignore("its type is not 1 to 4 numbers");
    const size_t needed = counts.of(raw.interpolation);
    const size_t given = raw.indices.empty() ? primvar.size() : raw.indices.size();
    if (given < needed) return ignore(format("it has {} values where {} are needed", given, needed));
    for (const int index : raw.indices) {
        if (static_cast<size_t>(index) >= primvar.size())
            return ignore(format("it has index {}, but {} values", index, primvar.size()));
    }

    if (given > needed && raw.interpolation != HdInterpolationInstance && counts.vertex > 0)
        problems.push_back(format("primvar '{}' has {} values where {} are needed: its interpolation may be wrong",
                                  name.GetString(), given, needed));
    if (std::ranges::any_of(primvar.values, [](float value) { return !std::isfinite(value); })) {
        problems.push_back(format("primvar '{}' has values that are not finite, which count as 0", name.GetString()));
        std::ranges::replace_if(primvar.values, [](float value) { return !std::isfinite(value); }, 0.0F);
    }

    if (raw.interpolation == HdInterpolationFaceVarying) {
        primvar.indices = raw.indices;
        primvar.indices.resize(needed);
        if (raw.indices.empty()) std::iota(primvar.indices.begin(), primvar.indices.end(), 0);
    } else if (raw.indices.empty()) {
        primvar.values.resize(needed * primvar.components);
    } else {
        primvar.values = primvar.gather({}, needed, [&](size_t i) { return raw.indices[i]; }).values;
    }
    return primvar;
}

std::vector<Vec3> findPoints(const RawPrimvars& primvars, Problems& problems) {
    const auto found = primvars.find(HdTokens->points);
    if (found == primvars.end()) return {};
    const auto authored = valueOr<VtVec3fArray>(found->second.value, {});
    std::vector<Vec3> points(authored.size());
    std::ranges::transform(authored, points.begin(), toVec3);
    if (const auto bad = points.size() - std::ranges::count_if(points, bvh::isInRange); bad > 0) {
        problems.push_back(format("{} of its points are not finite or lie beyond {}, so what uses them is left out",
                                  bad, bvh::kMaxCoordinate));
    }
    return points;
}

}  // namespace rayloom::usd
