#pragma once

#include <functional>
#include <map>

#include "rayloom/api/options.h"
#include "rayloom/api/scene.h"
#include "rayloom/film/passes.h"
#include "rayloom/sensor/camera.h"

namespace rayloom {

class FrameRenderer;

/// What makes a camera of a pose.
struct Lens {
    /// Vertical, in degrees.
    float fieldOfView = 60;
    /// Along the view axis.
    float nearClip = 0;
    float farClip = kInfinity;
    /// OpenCV's 3x3 camera matrix, in place of the field of view. Pixels' centres are at whole numbers.
    std::optional<Array> intrinsics;
    /// OpenCV's 4, 5 or 8 coefficients or, for a fisheye, 4.
    std::optional<Array> distortion;
    /// The angle from the axis then grows with the distance from the centre, and may pass 90 degrees.
    bool fisheye = false;
};

struct RenderOptions {
    uint32_t width = 640;
    uint32_t height = 480;
    // See options.h for these five. A preview heeds none of `samples`, `bounces` and `seed`.
    RenderMode mode = option::kMode.initialAs<RenderMode>();
    uint32_t samples = option::kSamples.initialAs<uint32_t>();
    uint32_t bounces = option::kBounces.initialAs<uint32_t>();
    uint32_t seed = option::kSeed.initialAs<uint32_t>();
    uint32_t supersampling = option::kSupersampling.initialAs<uint32_t>();
    FirstHit firstHit = FirstHit::Fastest;
    Lens lens;
    std::vector<Aov> outputs{Aov::Color, Aov::Depth, Aov::Normal, Aov::Object};
    /// If not, pictures go to the host, unless their poses came from the GPU.
    bool staysOnDevice = false;
    /// Called between the steps of a render, which it can end by throwing.
    std::function<void()> poll;
};

/// Each is (..., H, W, channels), with its top row first.
using Pictures = std::map<Aov, Array>;

/// Makes pictures of a scene as last committed, on the scene's stream.
class Renderer {
public:
    Renderer(Scene scene, RenderOptions options);
    Renderer(Renderer&&) noexcept;
    ~Renderer();

    /// `poses` are (..., 4, 4). Each takes a camera's space, in which it looks down -Z with +Y up, to the world's. They
    /// broadcast against `world`, which for a scene with worlds by default counts along the first axis.
    Pictures render(const Array& poses, const std::optional<Array>& world = {});
    /// With a lens of its own.
    Pictures render(const Camera& camera, const std::optional<Array>& world = {});

    const RenderOptions& options() const { return options_; }

private:
    Pictures renderWith(Camera camera, const Array& poses, std::optional<Array> world);
    Pictures develop(Shape shape, bool staysOnDevice);

    Scene scene_;
    RenderOptions options_;
    Camera lens_;
    std::unique_ptr<FrameRenderer> frames_;
};

}  // namespace rayloom
