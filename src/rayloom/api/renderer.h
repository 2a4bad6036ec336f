#pragma once

#include <functional>
#include <map>

#include "rayloom/api/scene.h"
#include "rayloom/render/aov.h"
#include "rayloom/render/camera.h"
#include "rayloom/render/settings.h"

namespace rayloom {

class FrameRenderer;

/// What makes a camera of a pose.
struct Lens {
    /// Vertical, in degrees.
    float fieldOfView = 60;
    /// Along the view axis.
    float nearClip = 0;
    float farClip = kInfinity;

    /// At the origin, for a picture of this size. Throws if anything is out of range.
    Camera camera(uint32_t width, uint32_t height) const;
};

struct RenderOptions {
    uint32_t width = 640;
    uint32_t height = 480;
    RenderMode mode = RenderMode::Path;
    /// For each pixel.
    uint32_t samples = 128;
    /// 1 is direct light only.
    uint32_t bounces = RenderSettings::kUnlimitedBounces;
    uint32_t seed = 0;
    Lens lens;
    std::vector<Aov> outputs{Aov::Color, Aov::Depth, Aov::Normal, Aov::Object};
    /// If not, pictures go to the host, unless their poses came from the GPU.
    bool staysOnDevice = false;
    /// Called between the steps of a render, which it can end by throwing.
    std::function<void()> poll;
};

/// Each is (H, W, channels), with its top row first.
using Pictures = std::map<Aov, Array>;

/// Makes pictures of a scene as last committed, on the scene's stream.
class Renderer {
public:
    Renderer(Scene scene, RenderOptions options);
    Renderer(Renderer&&) noexcept;
    ~Renderer();

    /// `pose` takes the camera's space to the world's. It looks down its -Z axis, with +Y up.
    Pictures render(const Array& pose);
    /// With a lens of its own.
    Pictures render(const Camera& camera);

    const RenderOptions& options() const { return options_; }

private:
    Pictures develop(const Camera& camera, bool staysOnDevice);

    Scene scene_;
    RenderOptions options_;
    std::unique_ptr<FrameRenderer> frames_;
};

}  // namespace rayloom
