#pragma once

#include "rayloom/job/request.h"

namespace rayloom::job {

/// Follows the picture in the file of a frame that was cut short. Readers of both formats stop before it.
inline constexpr const char* kUnfinished = "rayloom:unfinished";

/// A request at work. Its frames can be rendered in any order, and by any number of processes.
class RenderJob {
public:
    using GoesOn = std::function<bool(double)>;

    /// Opens the stage and checks the request, but loads nothing yet.
    explicit RenderJob(RenderRequest request);

    /// Those still to be rendered. Throws if the file of one, or `statsFile`, cannot be written, or would replace an
    /// input, a log or another of them.
    std::vector<double> pendingFrames(const std::filesystem::path& statsFile = {}) const;
    std::filesystem::path outputFor(double frame) const;

    /// Loads the scene, once. It is always that of the first frame, so that no picture depends on where a process
    /// began.
    void load();
    usd::Image render(double frame, const GoesOn& goesOn);
    /// What gives the bytes of its file, later and on any thread.
    std::function<std::string()> encoder(double frame, usd::Image picture);

    /// How many samples a frame has, or 0 if they cannot be shared out.
    uint32_t separableSamples();
    /// The colour of some of them.
    usd::Image renderSamples(double frame, Range samples, const GoesOn& goesOn);
    /// Adds the other outputs to the colour of all of them.
    usd::Image complete(double frame, std::span<const Vec4> color);

    const RenderRequest& request() const { return request_; }
    usd::Stage& stage() { return stage_; }
    const usd::View& view() const { return view_; }

private:
    usd::Image renderOutputs(double frame, std::span<const Aov> outputs, const GoesOn& goesOn);

    RenderRequest request_;
    usd::Stage stage_;
    FrameRange frames_{};
    usd::View view_;
    bool isLoaded_ = false;
    std::optional<double> lastFrame_;
};

}  // namespace rayloom::job
