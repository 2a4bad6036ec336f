#pragma once

#include <optional>

#include "rayloom/render/aov.h"
#include "rayloom/render/noise_estimate.h"
#include "rayloom/render/pixel_sum.h"
#include "rayloom/render/preview.h"
#include "rayloom/render/restir.h"
#include "rayloom/render/settings.h"

namespace rayloom {

/// Makes pictures of a committed scene, which must outlive it. It accumulates samples, and starts over by itself when
/// the scene, the camera or the settings have changed. A preview has all its samples at once, and is shaded when it is
/// read.
class FrameRenderer {
public:
    explicit FrameRenderer(const SceneStore& scene);

    /// The arrays of a batch must last for as long as it is set, and its poses are relative to the geometry's origin.
    /// It has no ReSTIR and no motion.
    void setView(Camera camera, const RenderSettings& settings, const ViewBatch& batch = {});
    /// Makes the view and the scene, as last committed, those that `Aov::Motion` is measured from.
    void endFrame();

    /// Queues more samples for each pixel. How they are split over calls does not change the picture.
    void addSamples(uint32_t count);
    /// Queues one wave: a share of at most this many more samples.
    void addWave(uint32_t mostSamples);
    /// Takes one short step towards the rule, and waits for it. On the CPU that covers only part of a large picture.
    void advance(const StopRule& rule);
    /// From 0 to 1, at which rendering is done.
    double progress(const StopRule& rule) const;
    /// How many waves it has ever traced.
    uint64_t waveCount() const { return waves_; }
    /// How many samples every pixel has.
    uint32_t sampleCount() const;

    /// See `NoiseEstimate`. It is kept only by steps towards a rule that has a limit on noise.
    std::optional<double> noise() const;
    /// Since it last started over.
    RenderStats tally() const { return tally_.download().front(); }
    /// Null in any other mode.
    const Restir* restir() const { return restir_.get(); }

    /// Queues the writing of an output to device memory: view by view and row by row from the top, with
    /// `channelCount(aov)` words a pixel.
    void resolve(Aov aov, uint32_t* words);
    /// The same on the host. Valid until the next read.
    std::span<const std::byte> readBytes(Aov aov);

    template <class T> std::span<const T> read(Aov aov) {
        const std::span<const std::byte> bytes = readBytes(aov);
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }

private:
    uint32_t pixelCount() const { return views_.pixelCount(); }
    bool isPreview() const { return settings_.mode == RenderMode::Preview; }
    const Hit* centerHits();
    uint32_t waveCapacity() const;
    void restartIfStale();
    void restart();
    double samplesNeeded(const StopRule& rule) const;

    const SceneStore* scene_;
    Device* device_;
    /// In the world. The views and the previous camera are relative to the geometry's origin.
    Camera camera_;
    Views views_;
    std::optional<Camera> previousCamera_;
    Positions previousPositions_;
    RenderSettings settings_;
    uint64_t sceneVersion_ = 0;
    uint64_t waves_ = 0;
    uint32_t samples_ = 0;
    /// The pixels before this have one sample more.
    uint32_t nextPixel_ = 0;
    Buffer<Vec2> albedoTable_;
    /// Empty until there are samples.
    Buffer<PixelSum> pixels_;
    Buffer<RenderStats> tally_;
    std::unique_ptr<Restir> restir_;
    Preview preview_;
    /// Spent in `advance`.
    double seconds_ = 0;
    NoiseEstimate noise_;
    /// Empty until an output needs them.
    Buffer<Hit> centerHits_;
    HostBytes lastRead_;
};

}  // namespace rayloom
