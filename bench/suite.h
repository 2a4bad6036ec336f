#pragma once

#include "subject.h"

namespace rayloom::bench {

struct Figure {
    std::string scene, workload, engine;
    double value;
    std::string unit;
};
using Figures = std::vector<Figure>;

/// One kind of measurement. It prints its figures as it adds them.
class Suite {
public:
    Suite() = default;
    Suite(const Suite&) = delete;
    Suite& operator=(const Suite&) = delete;
    virtual ~Suite() = default;

    virtual void measure(const Subject& subject) = 0;
    /// After the last scene. Throws if the results were wrong.
    virtual void conclude() const {}
};

/// For the suites that render.
struct Pictures {
    uint32_t height = 1080;
    uint32_t referenceSamples = 1024;
    /// If empty, none is kept.
    std::filesystem::path folder;

    RenderSettings settings(uint32_t bounces) const {
        return {.width = height * 16 / 9, .height = height, .bounces = bounces};
    }
    template <class Values> void keep(const Subject& subject, const std::string& workload, const Values& values) const {
        write(subject.name + "." + workload, std::as_bytes(std::span(values)));
    }
    void write(const std::string& name, std::span<const std::byte> bytes) const;
};

/// Milliseconds from a new view to its last sample, on the device's clock.
double timeFrame(SceneStore& scene, FrameRenderer& renderer, const Camera& camera, const RenderSettings& settings,
                 uint32_t samples);

std::unique_ptr<Suite> makeRaySuite(Figures& figures);
std::unique_ptr<Suite> makeLightSuite(Figures& figures, const Pictures& pictures);
std::unique_ptr<Suite> makeArraySuite(Figures& figures, const Pictures& pictures);
std::unique_ptr<Suite> makePreviewSuite(Figures& figures, const Pictures& pictures);
std::unique_ptr<Suite> makePathSuite(Figures& figures, const Pictures& pictures);

}  // namespace rayloom::bench
