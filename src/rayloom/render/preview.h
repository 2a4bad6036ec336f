#pragma once

#include "rayloom/render/color_output.h"
#include "rayloom/render/microfacet.h"
#include "rayloom/render/settings.h"
#include "rayloom/render/views.h"
#include "rayloom/scene/scene_store.h"

namespace rayloom {

struct KeyLight;

/// Shades previews of a committed scene. All that it keeps is what it has made of the lights.
class Preview {
public:
    explicit Preview(const SceneStore& scene) : scene_(&scene) {}

    /// Without supersampling, it shades `centerHits`.
    void shade(const Views& views, const RenderSettings& settings, const AlbedoTable& albedo, const Hit* centerHits,
               const ColorOutput& out);

private:
    void updateSky();

    const SceneStore* scene_;
    /// Those that `keys_` were made of.
    std::shared_ptr<const Sources> sources_;
    std::shared_ptr<Buffer<KeyLight>> keys_;
    uint64_t environmentVersion_ = 0;
    Vec3 plainSky_{};
    Buffer<Vec4> skyMaps_;
};

}  // namespace rayloom
