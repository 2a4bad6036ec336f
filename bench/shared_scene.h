#pragma once

#include <filesystem>

#include "rayloom/render/frame_renderer.h"

namespace rayloom::bench {

/// A scene cut down to what Rayloom and Mitsuba render alike: faceted meshes of plain Lambert, mirror or smooth glass;
/// rect lights with a black back, for suns too; and plain domes. Transparent thin-walled surfaces are left out.
class SharedScene {
public:
    /// Throws if the scene has a light of any other kind.
    SharedScene(const SceneStore& scene, const Camera& camera);

    const Camera& camera() const { return camera_; }
    /// Commits it.
    void addTo(SceneStore& scene) const;
    /// NAME.json describes it, with the meshes in PLY files beside it.
    void writeForMitsuba(const std::filesystem::path& folder, const std::string& name,
                         const RenderSettings& settings) const;

private:
    enum class Surface : uint8_t { Lambert, Mirror, Glass };

    /// In the world.
    struct Part {
        Surface surface;
        Vec3 color, emission;
        float ior;
        Mesh mesh;
    };

    void takeMeshes(const SceneStore& scene);
    void takeLights(const SceneStore& scene);

    Camera camera_;
    std::vector<Part> parts_;
    std::vector<LightRecord> rects_;
    Vec3 dome_{};
};

}  // namespace rayloom::bench
