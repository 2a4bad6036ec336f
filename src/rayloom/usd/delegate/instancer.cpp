#include "rayloom/usd/delegate/instancer.h"

#include <pxr/base/gf/quatd.h>
#include <pxr/base/gf/quatf.h>
#include <pxr/base/gf/quath.h>
#include <pxr/imaging/hd/renderIndex.h>
#include <pxr/imaging/hd/tokens.h>

#include "rayloom/device/parallel.h"

namespace rayloom::usd {
namespace {

GfMatrix4d rotationBy(GfQuatd quaternion) { return GfMatrix4d().SetRotate(quaternion.GetNormalized()); }

}  // namespace

void InstancerPrim::Sync(HdSceneDelegate* delegate, HdRenderParam* /*renderParam*/, HdDirtyBits* dirtyBits) {
    _UpdateInstancer(delegate, dirtyBits);
    if (HdChangeTracker::IsAnyPrimvarDirty(*dirtyBits, GetId())) primvars_ = readPrimvars(*delegate, GetId());
}

Instances Instances::read(HdSceneDelegate& delegate, const SdfPath& instancer, const SdfPath& prototype) {
    Instances instances;
    HdRenderIndex& index = delegate.GetRenderIndex();
    HdInstancer::_SyncInstancerAndParents(index, instancer);
    for (SdfPath id = instancer, child = prototype; !id.IsEmpty();) {
        const auto* prim = static_cast<const InstancerPrim*>(index.GetInstancer(id));
        if (prim == nullptr) {
            instances.levels_.emplace_back();
            break;
        }
        instances.levels_.push_back({prim->primvars(),
                                     delegate.GetVisible(id) ? delegate.GetInstanceIndices(id, child) : VtIntArray(),
                                     toAffine(delegate.GetInstancerTransform(id)), delegate.GetCategories(id),
                                     delegate.GetInstanceCategories(id)});
        child = std::exchange(id, prim->GetParentId());
    }
    return instances;
}

double Instances::total() const {
    double product = 1;
    for (const Level& level : levels_) product *= static_cast<double>(level.indices.size());
    return product;
}

size_t Instances::count(size_t copies) const {
    if (const double all = total() * static_cast<double>(max<size_t>(copies, 1)); all > kMostInstances)
        throw Error("it has {} instances, and the limit is {}", TfStringPrintf("%.0f", all), kMostInstances);
    return static_cast<size_t>(total());
}

ElementCounts Instances::Level::counts() const {
    return {.instance = indices.empty() ? 0 : static_cast<size_t>(std::ranges::max(indices)) + 1};
}

HostVector<AffineD> Instances::Level::transforms(Problems& problems) const {
    HostVector<AffineD> result(indices.size(), transform);
    const size_t needed = counts().instance;
    const auto apply = [&]<class T>(const TfToken& name, const std::function<AffineD(const T&)>& toTransform) {
        const auto found = primvars.find(name);
        if (found == primvars.end() || !found->second.value.IsHolding<VtArray<T>>()) return;
        const auto& values = found->second.value.UncheckedGet<VtArray<T>>();
        if (values.size() < needed) {
            problems.push_back(format("its instancer's {} is ignored: it has {} values where {} are needed",
                                      name.GetString(), values.size(), needed));
            return;
        }
        forEachIndex(result.size(), [&](size_t i) { result[i] = result[i] * toTransform(values[indices[i]]); });
    };
    const auto rotate = [](const auto& quaternion) { return toAffine(rotationBy(GfQuatd(quaternion))); };
    apply.operator()<GfVec3f>(HdInstancerTokens->instanceTranslations,
                              [](const GfVec3f& by) { return AffineD::translating(toVec3(by).as<double>()); });
    apply.operator()<GfQuath>(HdInstancerTokens->instanceRotations, rotate);
    apply.operator()<GfQuatf>(HdInstancerTokens->instanceRotations, rotate);
    apply.operator()<GfVec4f>(HdInstancerTokens->instanceRotations,
                              [&](const GfVec4f& q) { return rotate(GfQuatd(q[0], q[1], q[2], q[3])); });
    apply.operator()<GfVec3f>(HdInstancerTokens->instanceScales,
                              [](const GfVec3f& by) { return AffineD::scaling(toVec3(by).as<double>()); });
    apply.operator()<GfMatrix4d>(HdInstancerTokens->instanceTransforms, toAffine);
    return result;
}

Instances::Transforms Instances::transforms(Problems& problems) const {
    Transforms result;
    result.size_ = count();
    if (result.size_ == 0) return result;
    for (const Level& level : levels_) result.levels_.push_back(level.transforms(problems));
    return result;
}

AffineD Instances::Transforms::operator[](size_t instance) const {
    if (levels_.empty()) return AffineD::identity();
    AffineD transform = levels_.front()[instance % levels_.front().size()];
    for (size_t level = 1; level < levels_.size(); ++level) {
        instance /= levels_[level - 1].size();
        transform = levels_[level][instance % levels_[level].size()] * transform;
    }
    return transform;
}

std::optional<Primvar> Instances::primvar(const TfToken& name, Problems& problems) const {
    size_t stride = 1;
    for (const Level& level : levels_) {
        if (std::optional<Primvar> found = findPrimvar(level.primvars, name, level.counts(), problems);
            found && found->size() > 0) {
            const bool varies = found->interpolation == HdInterpolationInstance;
            found->values =
                found
                    ->gather({}, count(),
                             [&](size_t i) { return varies ? level.indices[i / stride % level.indices.size()] : 0; })
                    .values;
            return found;
        }
        stride *= level.indices.size();
    }
    return {};
}

bool Instances::hasPrimvar(const TfToken& name) const {
    return std::ranges::any_of(levels_, [&](const Level& level) { return level.primvars.contains(name); });
}

void Instances::addCategories(size_t instance, TfTokenVector& categories) const {
    for (const Level& level : levels_) {
        const auto index = static_cast<size_t>(level.indices[instance % level.indices.size()]);
        categories.insert(categories.end(), level.categories.begin(), level.categories.end());
        if (index < level.instanceCategories.size()) {
            categories.insert(categories.end(), level.instanceCategories[index].begin(),
                              level.instanceCategories[index].end());
        }
        instance /= level.indices.size();
    }
}

bool Instances::hasCategories() const {
    return std::ranges::any_of(levels_, [](const Level& level) {
        return !level.categories.empty() ||
               std::ranges::any_of(level.instanceCategories, [](const auto& each) { return !each.empty(); });
    });
}

}  // namespace rayloom::usd
