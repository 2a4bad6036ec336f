#include "rayloom/usd/stage/stage_files.h"

#include <pxr/base/work/loops.h>
#include <pxr/base/work/withScopedParallelism.h>
#include <pxr/usd/ar/packageUtils.h>
#include <pxr/usd/ar/resolver.h>
#include <pxr/usd/ar/resolverContextBinder.h>
#include <pxr/usd/sdf/layerUtils.h>
#include <pxr/usd/sdf/schema.h>
#include <pxr/usd/sdf/variableExpression.h>
#include <pxr/usd/usd/clipsAPI.h>
#include <pxr/usd/usd/tokens.h>

#include "rayloom/usd/assets/file_finder.h"

namespace rayloom::usd {
namespace {

namespace fs = std::filesystem;
using AssetPaths = std::set<std::string>;

void addAssetPaths(const VtValue& value, AssetPaths& paths) {
    if (value.IsHolding<SdfAssetPath>()) paths.insert(value.UncheckedGet<SdfAssetPath>().GetAuthoredPath());
    if (value.IsHolding<VtArray<SdfAssetPath>>()) {
        for (const SdfAssetPath& each : value.UncheckedGet<VtArray<SdfAssetPath>>())
            paths.insert(each.GetAuthoredPath());
    }
    if (!value.IsHolding<VtDictionary>()) return;
    for (const auto& [key, entry] : value.UncheckedGet<VtDictionary>()) {
        if (key == UsdClipsAPIInfoKeys->templateAssetPath) paths.insert(valueOr(entry, std::string()));
        addAssetPaths(entry, paths);
    }
}

/// Visits prims, variants and properties. `SdfLayer::Traverse` also visits each target of a relationship, which in a
/// binary layer takes as long as all of them.
template <class Visit> void forEachSpec(const SdfLayerHandle& layer, const Visit& visit) {
    for (SdfPathVector left{SdfPath::AbsoluteRootPath()}; !left.empty();) {
        const SdfPath prim = left.back();
        left.pop_back();
        visit(prim);
        const auto namesIn = [&](const SdfPath& path, const TfToken& list) {
            return layer->GetFieldAs<TfTokenVector>(path, list);
        };
        for (const TfToken& name : namesIn(prim, SdfChildrenKeys->PropertyChildren)) visit(prim.AppendProperty(name));
        for (const TfToken& name : namesIn(prim, SdfChildrenKeys->PrimChildren)) left.push_back(prim.AppendChild(name));
        for (const TfToken& set : namesIn(prim, SdfChildrenKeys->VariantSetChildren)) {
            for (const TfToken& name : namesIn(prim.AppendVariantSelection(set, ""), SdfChildrenKeys->VariantChildren))
                left.push_back(prim.AppendVariantSelection(set, name));
        }
    }
}

/// As they are authored. No other value is read, so a layer's points stay on disk.
AssetPaths assetPathsIn(const SdfLayerHandle& layer) {
    AssetPaths paths = layer->GetCompositionAssetDependencies();
    forEachSpec(layer, [&](const SdfPath& spec) {
        if (!spec.IsPropertyPath()) return addAssetPaths(layer->GetField(spec, UsdTokens->clips), paths);
        const auto type = layer->GetFieldAs<TfToken>(spec, SdfFieldKeys->TypeName);
        if (type != SdfValueTypeNames->Asset.GetAsToken() && type != SdfValueTypeNames->AssetArray.GetAsToken()) return;
        addAssetPaths(layer->GetField(spec, SdfFieldKeys->Default), paths);
        for (const double time : layer->ListTimeSamplesForPath(spec)) {
            if (VtValue sample; layer->QueryTimeSample(spec, time, &sample)) addAssetPaths(sample, paths);
        }
    });
    return paths;
}

/// Which variables an expression sees depends on who refers to its layer, so it is evaluated with each layer's.
AssetPaths evaluated(const std::string& path, const std::vector<VtDictionary>& variables, const VtDictionary& own) {
    if (!SdfVariableExpression::IsExpression(path)) return {path};
    AssetPaths paths;
    for (const VtDictionary& outer : variables)
        paths.insert(valueOr(SdfVariableExpression(path).Evaluate(VtDictionaryOver(outer, own)).value, std::string()));
    return paths;
}

/// Whether a file has an authored name, in any letter case, with a number for its <UDIM> or its run of '#'.
bool matches(const std::string& name, const std::string& authored) {
    const std::string file = TfStringToLowerAscii(name);
    const std::string pattern = TfStringReplace(TfStringToLowerAscii(authored), "<udim>", "#");
    const size_t first = pattern.find('#');
    if (first == std::string::npos) return file == pattern;
    const std::string ending = pattern.substr(pattern.rfind('#') + 1);
    return file.size() > first + ending.size() && file.starts_with(pattern.substr(0, first)) &&
           file.ends_with(ending) && file.find_first_not_of("0123456789.-", first) >= file.size() - ending.size();
}

/// What a path that does not resolve can still stand for: tiles, clips, or a file that is spelled for Windows.
std::vector<fs::path> filesMeantBy(const fs::path& path, FileFinder& finder) {
    std::vector<fs::path> found;
    for (const std::string& folder : finder.find(fs::absolute(path).lexically_normal().parent_path())) {
        std::error_code unreadable;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
            if (matches(entry.path().filename(), path.filename())) found.push_back(entry.path());
        }
    }
    return found;
}

std::string outerFileOf(const std::string& path) { return ArSplitPackageRelativePathOuter(path).first; }

std::vector<fs::path> filesOf(const SdfLayerHandle& layer, const std::vector<VtDictionary>& variables) {
    const fs::path own = outerFileOf(layer->GetRealPath());
    std::vector<fs::path> files{own};
    FileFinder finder;
    for (const std::string& authored : assetPathsIn(layer)) {
        for (const std::string& path : evaluated(authored, variables, layer->GetExpressionVariables())) {
            if (path.empty()) continue;
            if (const ArResolvedPath file = ArGetResolver().Resolve(SdfComputeAssetPathRelativeToLayer(layer, path))) {
                files.emplace_back(outerFileOf(file));
                continue;
            }
            for (const fs::path& folder : {own.parent_path(), fs::path(".")})
                std::ranges::move(filesMeantBy(folder / TfStringReplace(path, "\\", "/"), finder),
                                  std::back_inserter(files));
        }
    }
    return files;
}

}  // namespace

std::set<fs::path> filesOf(const UsdStageRefPtr& stage) {
    const SdfLayerHandleVector layers = stage->GetUsedLayers();
    std::vector<VtDictionary> variables(1);
    for (const SdfLayerHandle& layer : layers) {
        if (layer->HasExpressionVariables()) variables.push_back(layer->GetExpressionVariables());
    }
    std::vector<std::vector<fs::path>> byLayer(layers.size());
    WorkWithScopedParallelism([&] {
        WorkParallelForN(layers.size(), [&](size_t begin, size_t end) {
            const ArResolverContextBinder binder(stage->GetPathResolverContext());
            for (size_t i = begin; i < end; ++i) byLayer[i] = filesOf(layers[i], variables);
        });
    });
    std::set<fs::path> files;
    for (const std::vector<fs::path>& each : byLayer) files.insert(each.begin(), each.end());
    return files;
}

}  // namespace rayloom::usd
