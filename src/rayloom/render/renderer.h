#pragma once

#include <optional>

#include "rayloom/render/aov.h"
#include "rayloom/render/camera.h"
#include "rayloom/render/pixel_sum.h"
#include "rayloom/scene/scene.h"

namespace rayloom {

struct PathTracer;

struct RenderSettings {
    static constexpr uint32_t kMostPixelsASide = 32768;
    static constexpr uint64_t kMostPixels = uint64_t{1} << 28;
    /// Russian roulette ends every path long before this, so it cuts off no light.
    static constexpr uint32_t kUnlimitedBounces = 1024;

    uint32_t width = 0;
    uint32_t height = 0;
    /// 1 is direct light only.
    uint32_t bounces = kUnlimitedBounces;
    uint32_t seed = 0;
    /// How many of a path's first rays go through queues. After 12, about one path in a hundred is left, even indoors.
    uint32_t queuedRays = 12;

    /// Throws if the size is out of range.
    void validate() const;
    bool operator==(const RenderSettings&) const = default;
};

/// Accumulates path-traced samples of a committed scene, which must outlive it. It starts over by
/// itself when the scene, the camera or the settings have changed.
class Renderer {
public:
    explicit Renderer(const Scene& scene);

    void setView(const Camera& camera, const RenderSettings& settings);
    /// For `Aov::Motion`, together with `Geometry::rememberPositions`. Unset, the camera has stood still.
    void setPreviousCamera(const Camera& camera) { previousCamera_ = camera; }

    /// Queues more samples for each pixel. How they are split over calls does not change the picture.
    void addSamples(uint32_t count);
    /// One short step of that, for up to `mostSamples` samples. On the CPU it covers only part of a large picture.
    void addWave(uint32_t mostSamples);
    /// How many waves it has ever traced.
    uint64_t waveCount() const { return waves_; }
    /// How many samples every pixel has.
    uint32_t sampleCount() const { return sceneVersion_ == scene_->version() ? samples_ : 0; }

    /// An output on the host, row by row from the top, with `channelCount(aov)` words a pixel. Valid until the next
    /// read.
    std::span<const std::byte> readBytes(Aov aov);

    template <class T> std::span<const T> read(Aov aov) {
        const std::span<const std::byte> bytes = readBytes(aov);
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }

private:
    uint32_t pixelCount() const { return settings_.width * settings_.height; }
    uint32_t waveCapacity() const;
    void restartIfStale();
    void restart();
    void traceWave(const PathTracer& tracer);

    const Scene* scene_;
    Device* device_;
    Camera camera_;
    std::optional<Camera> previousCamera_;
    RenderSettings settings_;
    uint64_t sceneVersion_ = 0;
    uint64_t waves_ = 0;
    uint32_t samples_ = 0;
    /// The pixels before this have one sample more.
    uint32_t nextPixel_ = 0;
    Buffer<Vec2> albedoTable_;
    Buffer<PixelSum> pixels_;
    /// Empty until an output needs them.
    Buffer<Hit> centerHits_;
    std::shared_ptr<std::byte> pinned_;
    size_t pinnedBytes_ = 0;
};

}  // namespace rayloom
