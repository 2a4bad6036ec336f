#include "rayloom/usd/delegate/instancer.h"

#include <pxr/imaging/hd/instancerTopologySchema.h>
#include <pxr/imaging/hd/primOriginSchema.h>
#include <pxr/imaging/hd/renderIndex.h>

#include "rayloom/usd/reader/point_instancer.h"

namespace rayloom::usd {
namespace {

/// Inside a prototype, it is relative to the instance.
SdfPath originOf(HdSceneDelegate& delegate, const SdfPath& id) {
    return HdPrimOriginSchema::GetFromParent(dataOf(delegate, id)).GetOriginPath(HdPrimOriginSchemaTokens->scenePath);
}

struct HydraLevel {
    InstanceLevel level;
    /// For native instances, the origin of each.
    SdfPathVector origins;
};

/// The outermost first.
std::vector<HydraLevel> readLevels(HdSceneDelegate& delegate, SdfPath child, SdfPath id) {
    HdRenderIndex& index = delegate.GetRenderIndex();
    HdInstancer::_SyncInstancerAndParents(index, id);
    std::vector<HydraLevel> levels;
    while (!id.IsEmpty()) {
        const auto* prim = static_cast<const InstancerPrim*>(index.GetInstancer(id));
        if (prim == nullptr) return {{{std::make_shared<RawPrimvars>()}}};
        HydraLevel& added = levels.emplace_back(InstanceLevel{
            prim->primvars(), delegate.GetVisible(id) ? delegate.GetInstanceIndices(id, child) : VtIntArray(),
            toAffine(delegate.GetInstancerTransform(id))});
        const HdPathArrayDataSourceHandle locations =
            HdInstancerTopologySchema::GetFromParent(dataOf(delegate, id)).GetInstanceLocations();
        for (const SdfPath& location : locations ? locations->GetTypedValue(0) : VtArray<SdfPath>())
            added.origins.push_back(originOf(delegate, location));
        if (const SdfPath origin = originOf(delegate, id); added.origins.empty() && origin.IsAbsolutePath())
            added.level.path = origin;
        child = std::exchange(id, prim->GetParentId());
    }
    std::ranges::reverse(levels);
    return levels;
}

SdfPath joined(const SdfPath& instance, const SdfPath& origin) {
    return instance.IsEmpty() || origin.IsEmpty() || origin.IsAbsolutePath() ? origin : instance.AppendPath(origin);
}

/// Each native instance has a path of its own, so the levels down to the last native one are taken one by one.
void expand(std::span<const HydraLevel> levels, const SdfPath& instance, Placement placement,
            std::vector<Placement>& all) {
    if (levels.empty()) {
        placement.path = joined(instance, placement.path);
        return all.push_back(std::move(placement));
    }
    const HydraLevel& outermost = levels.front();
    const std::shared_ptr<const InstanceLevel> outer = placement.instancer;
    const auto goOn = [&](const VtIntArray& indices, const SdfPath& path) {
        auto level = std::make_shared<InstanceLevel>(outermost.level);
        level->indices = indices;
        level->outer = outer;
        placement.instancer = level;
        expand(levels.subspan(1), path, placement, all);
    };
    if (std::ranges::all_of(levels, [](const HydraLevel& each) { return each.origins.empty(); }))
        return goOn(outermost.level.indices, instance);
    for (const int index : outermost.level.indices) {
        const bool isNative = static_cast<size_t>(index) < outermost.origins.size();
        goOn({index}, isNative ? joined(instance, outermost.origins[index]) : instance);
    }
}

}  // namespace

HdContainerDataSourceHandle dataOf(HdSceneDelegate& delegate, const SdfPath& id) {
    const HdSceneIndexBaseRefPtr scene = delegate.GetRenderIndex().GetTerminalSceneIndex();
    return scene && !id.IsEmpty() ? scene->GetPrim(id).dataSource : nullptr;
}

void InstancerPrim::Sync(HdSceneDelegate* delegate, HdRenderParam* /*renderParam*/, HdDirtyBits* dirtyBits) {
    _UpdateInstancer(delegate, dirtyBits);
    if (!HdChangeTracker::IsAnyPrimvarDirty(*dirtyBits, GetId())) return;
    RawPrimvars primvars = readPrimvars(*delegate, GetId());
    const std::shared_ptr<const Source> source = Source::of(dataOf(*delegate, GetId()));
    if (source && source->prim.IsA<UsdGeomPointInstancer>() &&
        applyVelocities(UsdGeomPointInstancer(source->prim), source->time(), primvars))
        source->followTime();
    primvars_ = std::make_shared<RawPrimvars>(std::move(primvars));
}

std::vector<Placement> readPlacements(HdSceneDelegate& delegate, const SdfPath& id, const SdfPath& instancer,
                                      Placement own) {
    const std::vector<HydraLevel> levels = readLevels(delegate, id, instancer);
    double total = 1;
    for (const HydraLevel& each : levels) total *= static_cast<double>(each.level.indices.size());
    if (total > Instances::kMostInstances &&
        std::ranges::any_of(levels, [](const HydraLevel& each) { return !each.origins.empty(); }))
        throw Error("{} has {} instances, and the limit is {}", id.GetString(), total, Instances::kMostInstances);
    own.path = originOf(delegate, id);
    std::vector<Placement> placements;
    expand(levels, {}, own, placements);
    for (Placement& placement : placements) {
        if (!placement.path.IsAbsolutePath()) placement.path = id;
    }
    return placements;
}

}  // namespace rayloom::usd
