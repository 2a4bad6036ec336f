#pragma once

#include "rayloom/render/pixel_sum.h"
#include "rayloom/render/restir.h"

namespace rayloom {

/// Queues all the steps of the tracer's wave, and adds its paths to their pixels. The host waits for none of it.
/// `restir` is null in any other mode.
void traceWave(Device& device, const PathTracer& tracer, Restir* restir, PixelSum* pixels, RenderStats* tally);

}  // namespace rayloom
