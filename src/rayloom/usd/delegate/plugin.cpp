// The render delegate, and the plugin through which hosts find it.
#include <pxr/imaging/hd/rendererPlugin.h>
#include <pxr/imaging/hd/rendererPluginRegistry.h>
#include <pxr/imaging/hd/resourceRegistry.h>
#include <pxr/imaging/hd/tokens.h>

#include "rayloom/usd/delegate/instancer.h"
#include "rayloom/usd/delegate/prims.h"
#include "rayloom/usd/delegate/render_buffer.h"
#include "rayloom/usd/delegate/render_pass.h"
#include "rayloom/usd/session/settings.h"

namespace rayloom::usd {
namespace {

class RenderDelegate final : public HdRenderDelegate {
public:
    explicit RenderDelegate(const HdRenderSettingsMap& settings) : HdRenderDelegate(settings) {
        _PopulateDefaultSettings(settingDescriptors());
        for (const auto& [key, value] : settings) session_->setSetting(key, value);
    }

    const TfTokenVector& GetSupportedRprimTypes() const override { return rprimTypes(); }
    const TfTokenVector& GetSupportedSprimTypes() const override { return sprimTypes(); }
    const TfTokenVector& GetSupportedBprimTypes() const override { return bprimTypes_; }
    HdRenderParam* GetRenderParam() const override { return session_.get(); }
    HdResourceRegistrySharedPtr GetResourceRegistry() const override { return registry_; }
    HdRenderSettingDescriptorList GetRenderSettingDescriptors() const override { return settingDescriptors(); }
    HdAovDescriptor GetDefaultAovDescriptor(const TfToken& name) const override { return describeAov(name); }

    void SetRenderSetting(const TfToken& key, const VtValue& value) override {
        HdRenderDelegate::SetRenderSetting(key, value);
        session_->setSetting(key, value);
    }
    VtDictionary GetRenderStats() const override {
        return {{HdPerfTokens->numCompletedSamples.GetString(), VtValue(static_cast<int>(session_->samplesDone()))}};
    }

    HdRenderPassSharedPtr CreateRenderPass(HdRenderIndex* index, const HdRprimCollection& collection) override {
        return std::make_shared<RenderPass>(index, collection, *session_);
    }
    HdInstancer* CreateInstancer(HdSceneDelegate* delegate, const SdfPath& id) override {
        return new InstancerPrim(delegate, id);
    }
    HdRprim* CreateRprim(const TfToken& type, const SdfPath& id) override { return createRprim(type, id, *session_); }
    HdSprim* CreateSprim(const TfToken& type, const SdfPath& id) override { return createSprim(type, id); }
    HdSprim* CreateFallbackSprim(const TfToken& type) override { return createSprim(type, {}); }
    HdBprim* CreateBprim(const TfToken& /*type*/, const SdfPath& id) override { return new RenderBuffer(id); }
    HdBprim* CreateFallbackBprim(const TfToken& type) override { return CreateBprim(type, {}); }
    void DestroyInstancer(HdInstancer* instancer) override { delete instancer; }
    void DestroyRprim(HdRprim* prim) override { delete prim; }
    void DestroySprim(HdSprim* prim) override { delete prim; }
    void DestroyBprim(HdBprim* prim) override { delete prim; }

    /// The scene is committed by a pass, since only it knows which prims are drawn.
    void CommitResources(HdChangeTracker* /*tracker*/) override {
        session_->guarded([&] { session_->gather(); });
    }

private:
    TfTokenVector bprimTypes_{HdPrimTypeTokens->renderBuffer};
    HdResourceRegistrySharedPtr registry_ = std::make_shared<HdResourceRegistry>();
    std::unique_ptr<Session> session_ = std::make_unique<Session>();
};

}  // namespace
}  // namespace rayloom::usd

PXR_NAMESPACE_OPEN_SCOPE

class HdRayloomRendererPlugin final : public HdRendererPlugin {
public:
    HdRenderDelegate* CreateRenderDelegate() override { return CreateRenderDelegate({}); }
    HdRenderDelegate* CreateRenderDelegate(const HdRenderSettingsMap& settings) override {
        return new rayloom::usd::RenderDelegate(settings);
    }
    void DeleteRenderDelegate(HdRenderDelegate* delegate) override { delete delegate; }
    using HdRendererPlugin::IsSupported;
    bool IsSupported(const HdRendererCreateArgs& /*args*/, std::string* /*whyNot*/) const override { return true; }
};

TF_REGISTRY_FUNCTION(TfType) { HdRendererPluginRegistry::Define<HdRayloomRendererPlugin>(); }

PXR_NAMESPACE_CLOSE_SCOPE
