#pragma once

#include "rayloom/render/camera.h"
#include "rayloom/scene/scene_store.h"

namespace rayloom {

struct PathTracer;
struct Reservoir;

/// The direct light at first hits, and what is kept of it from one pass over the picture to the next.
class Restir {
public:
    Restir(const SceneStore& scene, uint32_t pixelCount);
    ~Restir();

    /// Adds to the sums of a wave of one sample. `waveSize` points to its size on the device.
    void addDirectLight(const PathTracer& tracer, const Ray* rays, const Hit* hits, uint32_t* waveSize, Vec4* sums);
    /// After the wave that ends the picture.
    void endPass(const Camera& camera);

    /// For each pixel, how many samples its reservoir counted as in the last pass: 1 if its history was refused, and 0
    /// where nothing is hit.
    std::vector<uint32_t> historyLengths() const;

private:
    struct Buffers;

    const SceneStore* scene_;
    std::unique_ptr<Buffers> reservoirs_;
    uint32_t passes_ = 0;

    // As of the last pass.
    Camera camera_;
    uint64_t sceneVersion_ = 0;
    Positions positions_;
    std::shared_ptr<const Sources> sources_;
    uint64_t environmentVersion_ = 0;
};

}  // namespace rayloom
