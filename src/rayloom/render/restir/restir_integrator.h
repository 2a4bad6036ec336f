#pragma once

#include "rayloom/render/integrator.h"

namespace rayloom {

struct Reservoir;

/// ReSTIR DI (Bitterli et al. 2020): resamples the direct light at first hits from earlier passes over the picture and
/// from nearby pixels.
class RestirIntegrator final : public Integrator, private DirectLighting {
public:
    /// `traceIndirect` finds all other light.
    explicit RestirIntegrator(TraceWave traceIndirect);
    ~RestirIntegrator() override;

    uint32_t waveCapacity(const Device& device) const override;
    void addWave(const RenderFrame& frame, Film& film, uint32_t mostSamples) override;

    /// In device memory, by pixel, as the last pass left them. Null before the first.
    const Reservoir* history() const;

private:
    struct Reservoirs;

    void addDirectLight(const WaveContext& context, const Ray* rays, const Hit* hits, Vec4* sums) override;
    void endPass();

    TraceWave traceIndirect_;
    /// During `addWave`.
    const RenderFrame* frame_ = nullptr;
    std::unique_ptr<Reservoirs> reservoirs_;
    uint32_t passes_ = 0;

    // As of the last pass.
    Camera camera_;
    uint64_t sceneVersion_ = 0;
    Positions positions_;
    std::shared_ptr<const Emitters> emitters_;
    uint64_t environmentVersion_ = 0;
};

}  // namespace rayloom
