#pragma once

#include <optional>

#include "rayloom/film/color_output.h"
#include "rayloom/film/noise_estimate.h"
#include "rayloom/film/passes.h"
#include "rayloom/film/sums.h"
#include "rayloom/scene/scene_store.h"
#include "rayloom/sensor/views.h"
#include "rayloom/sensor/wave.h"

namespace rayloom {

/// What is kept of a picture while it is rendered, and the passes that are made of it. It knows nothing of how light is
/// found. Its work is queued on the device.
class Film {
public:
    explicit Film(Device& device) : device_(&device), stats_(Buffer<RenderStats>::filled(device, 1, 0)) {}

    /// Starts a picture over. It keeps the previous frame.
    void clear(uint32_t pixelCount);
    /// Makes these what `Aov::Motion` is measured from.
    void setPreviousFrame(const Camera& camera, Positions positions);

    struct WaveLimits {
        uint32_t paths;
        /// For each pixel.
        uint32_t samples;
        /// A wave stays within one of the runs of this many pixels.
        uint32_t span;
    };
    /// The next pixels that are due for samples, with the picture's first sample numbered `firstSample`.
    Wave beginWave(uint32_t firstSample, const WaveLimits& limits);
    /// Adds the paths of a wave, or of a part of one: each has its radiance, and its coverage in `w`. Parts may be
    /// added from several threads at once.
    void accumulate(const Wave& wave, const Vec4* pathSums, std::span<const RayCounter> rays) const;
    void endWave(const Wave& wave);
    /// A wave that has thrown may have added to some pixels only, so that the picture has to start over.
    bool hasUnfinishedWave() const { return inWave_; }

    /// How many samples every pixel has.
    uint32_t sampleCount() const { return samples_; }
    /// Whether no pixel has more.
    bool isEven() const { return nextPixel_ == 0; }
    RenderStats stats() const { return stats_.download().front(); }
    NoiseEstimate& noise() { return noise_; }
    const NoiseEstimate& noise() const { return noise_; }

    /// The hits at the pixels' centres, which `find` writes once for each picture.
    const Hit* centerHits(const std::function<void(Hit*)>& find);

    void resolveColor(float exposure, const ColorOutput& out) const;
    /// Any other pass, with `channelCount(aov)` words a pixel.
    void resolveFeature(Aov aov, const FlatScene& scene, const Views& views, const Hit* centerHits,
                        uint32_t* words) const;

private:
    Device* device_;
    uint32_t pixelCount_ = 0;
    uint32_t samples_ = 0;
    /// The pixels before this have one sample more.
    uint32_t nextPixel_ = 0;
    bool inWave_ = false;
    /// Empty until there are samples.
    Buffer<PixelSum> pixels_;
    Buffer<RenderStats> stats_;
    NoiseEstimate noise_;
    /// Empty until a pass needs them.
    Buffer<Hit> centerHits_;
    std::optional<Camera> previousCamera_;
    Positions previousPositions_;
};

}  // namespace rayloom
