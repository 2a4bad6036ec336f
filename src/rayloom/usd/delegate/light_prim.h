#pragma once

#include <pxr/imaging/hd/light.h>

#include "rayloom/scene/scene_store.h"
#include "rayloom/usd/assets/texture_loader.h"
#include "rayloom/usd/delegate/instancer.h"

namespace rayloom::usd {

class Session;

/// A UsdLux light of any type, with all of its instances.
class LightPrim final : public HdLight {
public:
    /// Includes those that it can only warn about.
    static const TfTokenVector& types();

    LightPrim(const SdfPath& id, TfToken type) : HdLight(id), type_(std::move(type)) {}

    HdDirtyBits GetInitialDirtyBitsMask() const override { return AllDirty; }
    void Sync(HdSceneDelegate* delegate, HdRenderParam* renderParam, HdDirtyBits* dirtyBits) override;
    void Finalize(HdRenderParam* renderParam) override;

    /// Reads its parameters, which takes long. Hydra syncs lights one at a time, and this can run on all at once.
    void prepare();
    void apply(Session& session);
    void withdraw(SceneStore& scene);

private:
    /// Set from a sync until `prepare`.
    HdSceneDelegate* unread_ = nullptr;
    TfToken type_;
    bool visible_ = false;
    /// A dome uses its transform, emission and links alone.
    Light light_;
    bool cameraVisible_ = true;
    TextureRequest texture_;
    TfToken lightLink_, shadowLink_;
    Instances instances_;
    Problems problems_;

    std::vector<LightId> lights_;
    std::vector<EnvironmentId> environments_;
};

}  // namespace rayloom::usd
