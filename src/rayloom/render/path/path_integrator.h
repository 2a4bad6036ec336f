#pragma once

#include "rayloom/render/integrator.h"

namespace rayloom {

/// Unidirectional path tracing, with next-event estimation and MIS at each vertex.
class PathIntegrator final : public Integrator {
public:
    void addWave(const RenderFrame& frame, Film& film, uint32_t mostSamples) override;

    /// A `TraceWave`.
    static void traceIndirect(const RenderFrame& frame, const Wave& wave, DirectLighting& direct, const Film& film);
};

}  // namespace rayloom
