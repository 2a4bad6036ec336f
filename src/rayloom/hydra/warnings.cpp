#include "rayloom/hydra/warnings.h"

#include <fmt/ranges.h>
#include <pxr/imaging/hd/instancedBySchema.h>
#include <pxr/imaging/hd/instancerTopologySchema.h>
#include <pxr/imaging/hd/primOriginSchema.h>

namespace rayloom::hydra {

SdfPath stagePathOf(const HdSceneIndexBase& scene, const SdfPath& prim) {
    const auto first = [](const HdPathArrayDataSourceHandle& source) {
        const VtArray<SdfPath> paths = source ? source->GetTypedValue(0) : VtArray<SdfPath>();
        return paths.empty() ? SdfPath() : paths.cfront();
    };
    const auto dataOf = [&](const SdfPath& path) { return path.IsAbsolutePath() ? scene.GetPrim(path).dataSource : nullptr; };
    const auto originOf = [&](const SdfPath& path) { return HdPrimOriginSchema::GetFromParent(dataOf(path)).GetOriginPath(HdPrimOriginSchemaTokens->scenePath); };

    // Inside a prototype, an origin is relative to the instance.
    SdfPath path = originOf(prim);
    for (SdfPath instancer = prim; !path.IsEmpty() && !path.IsAbsolutePath();) {
        instancer = first(HdInstancedBySchema::GetFromParent(dataOf(instancer)).GetPaths());
        if (instancer.IsEmpty()) return prim;
        const SdfPath instance = originOf(first(HdInstancerTopologySchema::GetFromParent(dataOf(instancer)).GetInstanceLocations()));
        if (!instance.IsEmpty()) path = instance.AppendPath(path);
    }
    return path.IsEmpty() ? prim : path;
}

void Warnings::report(const SdfPath& prim, const std::vector<std::string>& problems) {
    if (problems.empty()) return;
    const SdfPath known = scene_ ? stagePathOf(*scene_, prim) : prim;
    const std::string message = fmt::format("{}: {}", known.GetString(), fmt::join(std::set(problems.begin(), problems.end()), "; "));
    if (given_.insert(message).second) TF_WARN("%s", message.c_str());
}

}  // namespace rayloom::hydra
