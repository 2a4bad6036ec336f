#pragma once

#include "rayloom/device/cpu_launch.h"
#include "rayloom/film/film.h"
#include "rayloom/render/settings.h"
#include "rayloom/shading/albedo_table.h"

namespace rayloom {

/// What a picture is to be of. The scene is committed, and the views are relative to its origin.
struct RenderFrame {
    const SceneStore* scene = nullptr;
    Views views;
    RenderSettings settings;
    AlbedoTable albedo{};

    Device& device() const { return scene->device(); }
};

/// A way to find the colour of pixels. It lasts over edits and changes of view, and may keep what it likes between
/// them.
class Integrator {
public:
    Integrator() = default;
    Integrator(const Integrator&) = delete;
    Integrator& operator=(const Integrator&) = delete;
    virtual ~Integrator() = default;

    /// For one that takes all its samples in `writeColor`, and none in waves.
    virtual std::optional<uint32_t> fixedSampleCount(const RenderSettings& /*settings*/) const { return {}; }
    /// How many paths a wave may have.
    virtual uint32_t waveCapacity(const Device& device) const {
        // A path takes 220 bytes. A GPU needs millions to hide the ends of its launches.
        return device.isCuda() ? min<size_t>(size_t{1} << 24, device.info().memoryBytes / 4096)
                               : cpu::coreCount() << 15;
    }
    /// Queues the film's next wave, with at most this many samples a pixel. The host waits for none of it.
    virtual void addWave(const RenderFrame& frame, Film& film, uint32_t mostSamples) = 0;
    virtual void writeColor(const RenderFrame& frame, Film& film, const ColorOutput& out) {
        film.resolveColor(frame.views.camera.exposure, out);
    }
};

struct WaveContext;

/// Takes over the light sample at each path's first hit.
class DirectLighting {
public:
    /// Adds to the sums of a wave of one sample a pixel. The arrays are by path.
    virtual void addDirectLight(const WaveContext& context, const Ray* rays, const Hit* hits, Vec4* sums) = 0;

protected:
    ~DirectLighting() = default;
};

/// Queues all the steps of a wave's paths, and adds them to the film. It lets an integrator that finds the direct light
/// leave the rest to another, without knowing it.
using TraceWave = void (*)(const RenderFrame& frame, const Wave& wave, DirectLighting& direct, const Film& film);

}  // namespace rayloom
