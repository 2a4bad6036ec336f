#include "rayloom/usd/delegate/stage_paths.h"

#include <pxr/imaging/hd/instancedBySchema.h>
#include <pxr/imaging/hd/instancerTopologySchema.h>
#include <pxr/imaging/hd/primOriginSchema.h>

namespace rayloom::usd {
namespace {

SdfPath firstOf(const HdPathArrayDataSourceHandle& source) {
    const VtArray<SdfPath> paths = source ? source->GetTypedValue(0) : VtArray<SdfPath>();
    return paths.empty() ? SdfPath() : paths.cfront();
}

}  // namespace

HdContainerDataSourceHandle StagePaths::dataOf(const SdfPath& prim) const {
    return scene_ && prim.IsAbsolutePath() ? scene_->GetPrim(prim).dataSource : nullptr;
}

SdfPath StagePaths::instancerOf(const SdfPath& prim) const {
    return firstOf(HdInstancedBySchema::GetFromParent(dataOf(prim)).GetPaths());
}

SdfPath StagePaths::of(const SdfPath& prim) const {
    const auto originOf = [&](const SdfPath& path) {
        return HdPrimOriginSchema::GetFromParent(dataOf(path)).GetOriginPath(HdPrimOriginSchemaTokens->scenePath);
    };
    // Inside a prototype, an origin is relative to the instance.
    SdfPath path = originOf(prim);
    for (SdfPath instancer = prim; !path.IsEmpty() && !path.IsAbsolutePath();) {
        instancer = instancerOf(instancer);
        if (instancer.IsEmpty()) return prim;
        const SdfPath instance =
            originOf(firstOf(HdInstancerTopologySchema::GetFromParent(dataOf(instancer)).GetInstanceLocations()));
        if (!instance.IsEmpty()) path = instance.AppendPath(path);
    }
    return path.IsEmpty() ? prim : path;
}

}  // namespace rayloom::usd
