#pragma once

#include "rayloom/render/frame_renderer.h"
#include "support/scenes.h"

namespace rayloom::test {

inline constexpr SurfaceInputs kWhiteLambert{.diffuse = {1, 1, 1}, .ior = 1};

class WithPictures : public WithScene {
protected:
    BindingId look(const Material& material) {
        return scene().materials().addBinding({.materials = {scene().materials().add(material)}});
    }

    std::vector<Vec4> picture(const Camera& camera, const RenderSettings& settings, uint32_t samples) {
        scene().commit();
        FrameRenderer renderer(scene());
        renderer.setView(camera, settings);
        const StopRule rule{.samples = samples};
        while (renderer.progress(rule) < 1) renderer.advance(rule);
        const std::span<const Vec4> pixels = renderer.read<Vec4>(Aov::Color);
        return {pixels.begin(), pixels.end()};
    }

    TextureId addTexture(int32_t width, int32_t height, const std::vector<float>& grey) {
        const auto bytes = std::as_bytes(std::span(grey));
        return scene().textures().add("test", ColorSpace::Linear, [&] {
            return TextureImage{width, height, 1, TexelType::Float, {bytes.begin(), bytes.end()}};
        });
    }
};

}  // namespace rayloom::test
