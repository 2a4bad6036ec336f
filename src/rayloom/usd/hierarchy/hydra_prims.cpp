#include "rayloom/usd/hierarchy/hydra_prims.h"

#include <pxr/imaging/hd/extentSchema.h>
#include <pxr/imaging/hd/overlayContainerDataSource.h>
#include <pxr/imaging/hd/purposeSchema.h>
#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/imaging/hd/sceneIndexPrimView.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hd/visibilitySchema.h>
#include <pxr/usd/usdGeom/bboxCache.h>
#include <pxr/usdImaging/usdImaging/adapterRegistry.h>
#include <pxr/usdImaging/usdImaging/apiSchemaAdapter.h>
#include <pxr/usdImaging/usdImaging/drawModeSceneIndex.h>
#include <pxr/usdImaging/usdImaging/geomModelSchema.h>

namespace rayloom::usd {
namespace {

template <class T> auto held(const T& value) { return HdRetainedTypedSampledDataSource<T>::New(value); }

/// Placements say where a prim shows, so Hydra is to sync it whatever the prim itself says.
HdContainerDataSourceHandle alwaysSynced(const std::shared_ptr<Source>& source,
                                         const HdContainerDataSourceHandle& data) {
    static const HdContainerDataSourceHandle shown = HdRetainedContainerDataSource::New(
        HdVisibilitySchema::GetSchemaToken(), HdVisibilitySchema::Builder().SetVisibility(held(true)).Build(),
        HdPurposeSchema::GetSchemaToken(),
        HdPurposeSchema::Builder().SetPurpose(held(HdRenderTagTokens->geometry)).Build());
    return data ? HdOverlayContainerDataSource::New(Source::container(source), shown, data)
                : HdOverlayContainerDataSource::New(Source::container(source), shown);
}

}  // namespace

HdSceneIndexPrim HydraPrims::prim(const std::shared_ptr<Source>& source) {
    const UsdPrim& from = source->prim;
    const auto [entry, isNew] = adapters_.try_emplace(from.GetPrimTypeInfo().GetSchemaTypeName());
    if (isNew) entry->second = UsdImagingAdapterRegistry::GetInstance().ConstructAdapter(entry->first);
    const UsdImagingPrimAdapterSharedPtr& adapter = entry->second;
    if (!adapter) return {{}, alwaysSynced(source, nullptr)};
    return {adapter->GetImagingSubprimType(from, {}),
            alwaysSynced(source, adapter->GetImagingSubprimData(from, {}, *this))};
}

HydraPrims::Entries HydraPrims::standIns(const UsdPrim& model, const TfToken& drawMode, const SdfPath& root,
                                         const std::shared_ptr<Source>& source) const {
    const GfRange3d extent =
        UsdGeomBBoxCache(time, {UsdGeomTokens->default_, UsdGeomTokens->render, UsdGeomTokens->proxy}, true)
            .ComputeUntransformedBound(model)
            .ComputeAlignedRange();
    const HdContainerDataSourceHandle applied = HdRetainedContainerDataSource::New(
        UsdImagingGeomModelSchema::GetSchemaToken(),
        UsdImagingGeomModelSchema::Builder().SetDrawMode(held(drawMode)).SetApplyDrawMode(held(true)).Build(),
        HdExtentSchema::GetSchemaToken(),
        HdExtentSchema::Builder().SetMin(held(extent.GetMin())).SetMax(held(extent.GetMax())).Build());
    const HdContainerDataSourceHandle authored = UsdImagingAdapterRegistry::GetInstance()
                                                     .ConstructAPISchemaAdapter(TfToken("GeomModelAPI"))
                                                     ->GetImagingSubprimData(model, {}, {}, *this);

    const HdRetainedSceneIndexRefPtr alone = HdRetainedSceneIndex::New();
    const HdSceneIndexBaseRefPtr replaced = UsdImagingDrawModeSceneIndex::New(alone, nullptr);
    alone->AddPrims({{root, {}, HdOverlayContainerDataSource::OverlayedContainerDataSources(applied, authored)}});
    Entries entries;
    for (const SdfPath& path : HdSceneIndexPrimView(replaced, root)) {
        const HdSceneIndexPrim each = replaced->GetPrim(path);
        const bool isShape = each.primType == HdPrimTypeTokens->mesh || each.primType == HdPrimTypeTokens->basisCurves;
        if (path != root)
            entries.push_back({path, each.primType, isShape ? alwaysSynced(source, each.dataSource) : each.dataSource});
    }
    return entries;
}

}  // namespace rayloom::usd
