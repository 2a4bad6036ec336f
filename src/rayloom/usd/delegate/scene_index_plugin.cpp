// OpenUSD's own scene indices, which turn all that they can into meshes, curves and plain primvars.
#include <pxr/imaging/hd/dependencyForwardingSceneIndex.h>
#include <pxr/imaging/hd/materialBindingsSchema.h>
#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/imaging/hd/sceneIndexPlugin.h>
#include <pxr/imaging/hd/sceneIndexPluginRegistry.h>
#include <pxr/imaging/hd/tokens.h>
#include <pxr/imaging/hdsi/extComputationDependencySceneIndex.h>
#include <pxr/imaging/hdsi/extComputationPrimvarPruningSceneIndex.h>
#include <pxr/imaging/hdsi/implicitSurfaceSceneIndex.h>
#include <pxr/imaging/hdsi/lightLinkingSceneIndex.h>
#include <pxr/imaging/hdsi/materialBindingResolvingSceneIndex.h>
#include <pxr/imaging/hdsi/materialPrimvarTransferSceneIndex.h>
#include <pxr/imaging/hdsi/nurbsApproximatingSceneIndex.h>
#include <pxr/imaging/hdsi/pinnedCurveExpandingSceneIndex.h>
#include <pxr/imaging/hdsi/tetMeshConversionSceneIndex.h>

#include "rayloom/usd/delegate/prims.h"

PXR_NAMESPACE_OPEN_SCOPE

class HdRayloomSceneIndexPlugin final : public HdSceneIndexPlugin {
protected:
    using HdSceneIndexPlugin::_AppendSceneIndex;

    HdSceneIndexBaseRefPtr _AppendSceneIndex(const std::string& instanceName, const HdSceneIndexBaseRefPtr& input,
                                             const HdContainerDataSourceHandle& /*args*/) override {
        const HdDataSourceBaseHandle toMesh =
            HdRetainedTypedSampledDataSource<TfToken>::New(HdsiImplicitSurfaceSceneIndexTokens->toMesh);
        const TfToken allPurposes = HdMaterialBindingsSchemaTokens->allPurpose;

        HdSceneIndexBaseRefPtr scene = HdsiImplicitSurfaceSceneIndex::New(
            input, HdRetainedContainerDataSource::New(HdPrimTypeTokens->cube, toMesh, HdPrimTypeTokens->plane, toMesh));
        scene = HdsiNurbsApproximatingSceneIndex::New(scene);
        scene = HdsiTetMeshConversionSceneIndex::New(scene);
        scene = HdsiPinnedCurveExpandingSceneIndex::New(scene);
        // The rest is done from the stage there, and keeps memory for each prim that has ever been.
        if (instanceName == rayloom::usd::kHeadlessInstance) return scene;
        scene = HdsiExtComputationDependencySceneIndex::New(scene);
        scene = HdDependencyForwardingSceneIndex::New(scene);
        scene = HdSiExtComputationPrimvarPruningSceneIndex::New(scene);
        // Bindings and links are for the prims that come from no stage, and so have no `Source`.
        scene = HdsiMaterialBindingResolvingSceneIndex::New(scene, {HdTokens->full, allPurposes, HdTokens->preview},
                                                            allPurposes);
        scene = HdsiMaterialPrimvarTransferSceneIndex::New(scene);
        scene = HdsiLightLinkingSceneIndex::New(scene, nullptr);
        return HdDependencyForwardingSceneIndex::New(scene);
    }
};

TF_REGISTRY_FUNCTION(TfType) { HdSceneIndexPluginRegistry::Define<HdRayloomSceneIndexPlugin>(); }

TF_REGISTRY_FUNCTION(HdSceneIndexPlugin) {
    HdSceneIndexPluginRegistry::GetInstance().RegisterSceneIndexForRenderer(
        "Rayloom", TfToken("HdRayloomSceneIndexPlugin"), nullptr, 0, HdSceneIndexPluginRegistry::InsertionOrderAtEnd);
}

PXR_NAMESPACE_CLOSE_SCOPE
