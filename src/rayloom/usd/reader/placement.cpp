#include "rayloom/usd/reader/placement.h"

#include <pxr/base/gf/quatd.h>
#include <pxr/base/gf/quatf.h>
#include <pxr/base/gf/quath.h>
#include <pxr/imaging/hd/tokens.h>

namespace rayloom::usd {
namespace {

/// UsdGeom takes a quaternion as it is, with its rounding. One that is plainly not of unit length would shear.
AffineD rotationBy(const GfQuatd& quaternion) {
    return toAffine(
        GfMatrix4d().SetRotate(std::fabs(quaternion.GetLength() - 1) < 0.01 ? quaternion : quaternion.GetNormalized()));
}

ElementCounts countsOf(const InstanceLevel& level) {
    return {.instance = level.indices.empty() ? 0 : static_cast<size_t>(std::ranges::max(level.indices)) + 1};
}

HostVector<AffineD> transformsOf(const InstanceLevel& level, Problems& problems) {
    HostVector<AffineD> result(level.indices.size(), level.transform);
    const size_t needed = countsOf(level).instance;
    const auto apply = [&]<class T>(const TfToken& name, const std::function<AffineD(const T&)>& toTransform) {
        const auto found = level.primvars->find(name);
        if (found == level.primvars->end() || !found->second.value.IsHolding<VtArray<T>>()) return;
        const auto& values = found->second.value.UncheckedGet<VtArray<T>>();
        if (values.size() < needed) {
            problems.push_back(format("its instancer's {} is ignored: it has {} values where {} are needed",
                                      name.GetString(), values.size(), needed));
            return;
        }
        forEachIndex(result.size(), [&](size_t i) { result[i] = result[i] * toTransform(values[level.indices[i]]); });
    };
    const auto rotate = [](const auto& quaternion) { return rotationBy(GfQuatd(quaternion)); };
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

const RawPrimvar* findIn(const std::shared_ptr<const RawPrimvars>& primvars, const TfToken& name) {
    if (!primvars) return nullptr;
    const auto found = primvars->find(name);
    return found == primvars->end() ? nullptr : &found->second;
}

}  // namespace

SdfPath Placement::linkPath() const {
    SdfPath linked = path;
    for (const InstanceLevel* level = instancer.get(); level != nullptr; level = level->outer.get()) {
        if (!level->path.IsEmpty() && !linked.HasPrefix(level->path)) linked = level->path;
    }
    return linked;
}

double Instances::total() const {
    double product = 1;
    for (const InstanceLevel* level = placement_->instancer.get(); level != nullptr; level = level->outer.get())
        product *= static_cast<double>(level->indices.size());
    return product;
}

size_t Instances::count(size_t copies) const {
    if (const double all = total() * static_cast<double>(max<size_t>(copies, 1)); all > kMostInstances)
        throw Error("it has {} instances, and the limit is {}", TfStringPrintf("%.0f", all), kMostInstances);
    return static_cast<size_t>(total());
}

Instances::Transforms Instances::transforms(Problems& problems) const {
    Transforms result;
    result.size_ = count();
    result.own_ = placement_->transform;
    if (result.size_ == 0) return result;
    for (const InstanceLevel* level = placement_->instancer.get(); level != nullptr; level = level->outer.get())
        result.levels_.push_back(transformsOf(*level, problems));
    return result;
}

AffineD Instances::Transforms::operator[](size_t instance) const {
    AffineD transform = own_;
    for (const HostVector<AffineD>& level : levels_) {
        transform = level[instance % level.size()] * transform;
        instance /= level.size();
    }
    return transform;
}

const RawPrimvar* Instances::rawPrimvar(const TfToken& name) const {
    const RawPrimvar* found = findIn(placement_->inherited, name);
    for (const InstanceLevel* level = placement_->instancer.get(); level != nullptr && found == nullptr;
         level = level->outer.get())
        found = findIn(level->primvars, name);
    return found;
}

std::optional<Primvar> Instances::primvar(const TfToken& name, const RawPrimvar& raw, Problems& problems) const {
    if (raw.interpolation != HdInterpolationInstance) return readPrimvar(name, raw, {}, problems);
    size_t stride = 1;
    const InstanceLevel* level = placement_->instancer.get();
    for (; findIn(level->primvars, name) == nullptr; level = level->outer.get()) stride *= level->indices.size();
    std::optional<Primvar> found = readPrimvar(name, raw, countsOf(*level), problems);
    if (!found) return {};
    found->values =
        found->gather({}, count(), [&](size_t i) { return level->indices[i / stride % level->indices.size()]; }).values;
    return found;
}

}  // namespace rayloom::usd
