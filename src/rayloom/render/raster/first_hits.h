// What each pixel sees at one point within it: the visibility buffer.
#pragma once

#include "rayloom/render/integrator.h"

namespace rayloom {

/// Queues the writing of a hit for each pixel.
void findFirstHits(const SceneStore& scene, const Views& views, Vec2 within, FirstHit method, Hit* hits);

/// Those at the pixels' centres, which the film keeps.
const Hit* centerHits(const RenderFrame& frame, Film& film);

}  // namespace rayloom
