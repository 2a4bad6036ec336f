#include "rayloom/usd/reader/source.h"

#include <pxr/imaging/hd/retainedDataSource.h>
#include <pxr/usdImaging/usdImaging/apiSchemaAdapter.h>

namespace rayloom::usd {
namespace {

const TfToken& sourceKey() {
    static const TfToken key("rayloomSource", TfToken::Immortal);
    return key;
}

}  // namespace

std::shared_ptr<const Source> Source::of(const HdContainerDataSourceHandle& data) {
    return data ? std::dynamic_pointer_cast<const Source>(data->Get(sourceKey())) : nullptr;
}

HdContainerDataSourceHandle Source::container(const std::shared_ptr<Source>& source) {
    return HdRetainedContainerDataSource::New(sourceKey(), source);
}

void Source::followTime() const { globals_->FlagAsTimeVarying(prim.GetPath(), HdDataSourceLocator::EmptyLocator()); }

}  // namespace rayloom::usd

PXR_NAMESPACE_OPEN_SCOPE

/// It has no schema's name, so a host's UsdImaging asks it about every prim.
class HdRayloomSourceAdapter final : public UsdImagingAPISchemaAdapter {
public:
    HdContainerDataSourceHandle GetImagingSubprimData(const UsdPrim& prim, const TfToken& subprim,
                                                      const TfToken& /*instanceName*/,
                                                      const UsdImagingDataSourceStageGlobals& globals) override {
        using rayloom::usd::Source;
        return subprim.IsEmpty() ? Source::container(std::make_shared<Source>(prim, globals)) : nullptr;
    }
};

TF_REGISTRY_FUNCTION(TfType) {
    TfType::Define<HdRayloomSourceAdapter, TfType::Bases<UsdImagingAPISchemaAdapter>>()
        .SetFactory<UsdImagingAPISchemaAdapterFactory<HdRayloomSourceAdapter>>();
}

PXR_NAMESPACE_CLOSE_SCOPE
