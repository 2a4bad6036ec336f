#pragma once

#include "rayloom/render/integrator.h"

namespace rayloom {

struct KeyLight;

/// A picture with no noise, shaded at once when it is read. All that it keeps is what it has made of the lights.
class PreviewIntegrator final : public Integrator {
public:
    std::optional<uint32_t> fixedSampleCount(const RenderSettings& settings) const override {
        return square(settings.supersampling);
    }
    void addWave(const RenderFrame& /*frame*/, Film& /*film*/, uint32_t /*mostSamples*/) override {}
    void writeColor(const RenderFrame& frame, Film& film, const ColorOutput& out) override;

private:
    void updateSky(const SceneStore& store);

    /// Those that `keys_` were made of.
    std::shared_ptr<const Emitters> emitters_;
    std::shared_ptr<Buffer<KeyLight>> keys_;
    uint64_t environmentVersion_ = 0;
    Vec3 plainSky_{};
    Buffer<Vec4> skyMaps_;
};

}  // namespace rayloom
