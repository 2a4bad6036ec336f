#pragma once

#include "rayloom/render/integrator.h"

namespace rayloom {

/// Makes pictures of a committed scene, which must outlive it, by driving the integrator of its mode over a film. It
/// starts over by itself when the scene, the camera or the settings have changed.
class FrameRenderer {
public:
    explicit FrameRenderer(const SceneStore& scene);

    /// The arrays of a batch must last for as long as it is set, and its poses are relative to the geometry's origin.
    /// It has no ReSTIR and no motion.
    void setView(Camera camera, const RenderSettings& settings, const ViewBatch& batch = {});
    /// Makes the view and the scene, as last committed, those that `Aov::Motion` is measured from.
    void endFrame();

    /// Queues waves until each pixel has this many samples. How they are split over calls does not change the picture.
    void renderTo(uint32_t samples, const std::function<void()>& beforeWave = {});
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
    RenderStats stats() const { return film_.stats(); }
    /// Of the view that is set.
    const Integrator& integrator() const { return *integrator_; }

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
    uint32_t pixelCount() const { return frame_.views.pixelCount(); }
    std::optional<uint32_t> fixedSampleCount() const;
    bool isStale() const { return sceneVersion_ != frame_.scene->version() || film_.hasUnfinishedWave(); }
    void restartIfStale();
    void restart();
    void addWave(uint32_t mostSamples);
    double samplesNeeded(const StopRule& rule) const;

    Buffer<Vec2> albedoTable_;
    RenderFrame frame_;
    /// In the world, where the frame's is relative to the geometry's origin.
    Camera camera_;
    std::unique_ptr<Integrator> integrator_;
    Film film_;
    uint64_t sceneVersion_ = 0;
    uint64_t waves_ = 0;
    /// Spent in `advance`.
    double seconds_ = 0;
    HostBytes lastRead_;
};

}  // namespace rayloom
