// What is measured of a ray tracer. All times are medians, in milliseconds.
#pragma once

#include <optional>

#include "rayloom/scene/scene_store.h"
#include "rayloom/sensor/camera.h"

namespace rayloom::bench {

struct Workload {
    std::string name;
    std::vector<Ray> rays;
    HitMode mode;
    RayOrder order;
};

struct Traced {
    double milliseconds;
    /// For any-hit rays, only `found` means anything.
    std::vector<Hit> hits;
};

/// Sorts them. There must be at least one.
template <class Values> auto middleOf(Values& values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

/// Of several runs of `timeOnce`, after one to warm up.
template <class TimeOnce> double median(const TimeOnce& timeOnce) {
    std::array<double, 7> times{};
    timeOnce();
    for (double& time : times) time = timeOnce();
    return middleOf(times);
}

class Engine {
public:
    Engine() = default;
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    virtual const char* name() const = 0;
    /// Builds everything. Later traces use these trees.
    virtual double build(BuildPreset preset) = 0;
    /// Builds trees that can be refitted, ahead of a change of the points.
    virtual void prepareRefit() = 0;
    /// Refits everything to the scene's present points.
    virtual double refit() = 0;
    /// The TLAS alone. Nothing if the engine does not instance this scene.
    virtual std::optional<double> buildTlas() = 0;
    virtual std::optional<double> refitTlas() = 0;
    virtual Traced trace(const Workload& workload) = 0;
};

std::unique_ptr<Engine> makeRayloom(SceneStore& scene);
std::unique_ptr<Engine> makeEmbree(const SceneStore& scene);
/// On the GPU that has the name of the scene's device.
std::unique_ptr<Engine> makeVulkan(const SceneStore& scene);

/// `primary`, `bounce1`, `bounce2` and `occlusion`, with Rayloom finding the hits that rays leave from.
std::vector<Workload> makeWorkloads(const SceneStore& scene, const Camera& camera, uint32_t width, uint32_t height);

}  // namespace rayloom::bench
