#include "rayloom/usd/stage/open_stage.h"

#include <pxr/usd/usdUtils/stageCache.h>

#include <fstream>

#include "rayloom/usd/stage/brackets.h"

namespace rayloom::usd {

UsdStageRefPtr openStage(const std::filesystem::path& file, Diagnostics& diagnostics) {
    const auto fail = [&](const std::string& cause) { return Error("cannot read '{}': {}", file.string(), cause); };
    if (!std::ifstream(file)) throw fail(std::generic_category().message(errno));
    if (std::filesystem::is_directory(file)) throw fail("it is a folder");
    if (!UsdStage::IsSupportedFile(file.string())) throw fail("its name does not end in .usd, .usda, .usdc or .usdz");
    const SdfLayerRefPtrVector held = checkBrackets(file);
    const UsdStageRefPtr stage = UsdStage::Open(file.string());
    if (stage) {
        // USD shares layers within a process, and the files of those that were open already may have changed since.
        std::set<SdfLayerHandle> saved;
        for (const SdfLayerHandle& layer : stage->GetUsedLayers()) {
            if (!layer->IsAnonymous() && !layer->IsDirty()) saved.insert(layer);
        }
        if (SdfLayer::ReloadLayers(saved)) return stage;
    }
    const std::vector<std::string> causes = diagnostics.take();
    throw fail(causes.empty() ? "it is not a USD file" : causes.front());
}

UsdStageRefPtr findStage(Stage::Cached id) {
    UsdStageRefPtr stage = UsdUtilsStageCache::Get().Find(UsdStageCache::Id::FromLongInt(static_cast<int64_t>(id)));
    if (stage) return stage;
    throw BadArgument(
        "the stage is not in the cache of the OpenUSD that Rayloom was built with: give its file instead");
}

}  // namespace rayloom::usd
