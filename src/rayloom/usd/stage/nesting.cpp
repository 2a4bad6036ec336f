#include "rayloom/usd/stage/nesting.h"

#include <pxr/usd/usd/primRange.h>
#include <pxr/usd/usdGeom/pointInstancer.h>

namespace rayloom::usd {
namespace {

constexpr size_t kMostPrimLevels = 1000;
constexpr size_t kMostInstancerLevels = 64;

void checkBelow(const UsdPrim& root) {
    std::vector<SdfPath> instancers;
    // Hydra also goes into the overs that hold prototypes.
    for (const UsdPrim& prim : UsdPrimRange(root, UsdPrimIsActive)) {
        const SdfPath path = prim.GetPath();
        while (!instancers.empty() && !path.HasPrefix(instancers.back())) instancers.pop_back();
        if (prim.IsA<UsdGeomPointInstancer>()) instancers.push_back(path);
        if (instancers.size() > kMostInstancerLevels)
            throw Error("{}: point instancers nest more than {} deep", instancers.front().GetString(),
                        kMostInstancerLevels);
        if (path.GetPathElementCount() > kMostPrimLevels)
            throw Error("{}: prims nest more than {} deep", path.GetPrefixes().front().GetString(), kMostPrimLevels);
    }
}

}  // namespace

void checkPrimNesting(const UsdStageRefPtr& stage) {
    checkBelow(stage->GetPseudoRoot());
    std::ranges::for_each(stage->GetPrototypes(), checkBelow);
}

}  // namespace rayloom::usd
