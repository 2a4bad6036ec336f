#pragma once

#include <pxr/imaging/hd/light.h>

#include "rayloom/hydra/instancer.h"
#include "rayloom/hydra/texture_loader.h"
#include "rayloom/scene/scene_store.h"

namespace rayloom::hydra {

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

    void apply(Session& session);
    void withdraw(SceneStore& scene);

private:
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

}  // namespace rayloom::hydra
