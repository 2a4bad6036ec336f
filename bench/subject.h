#pragma once

#include <fmt/format.h>

#include "rayloom/usd/stage/stage.h"

namespace rayloom::bench {

inline constexpr float kAspect = 16.0F / 9.0F;

/// A committed scene to be measured, from a USD file or made up.
struct Subject {
    std::string name;
    SceneStore* scene = nullptr;
    /// For a 16:9 picture.
    Camera camera;
    /// If set, moves the meshes' points on by one frame.
    std::function<void()> deform;
    /// Keeps `scene` alive.
    std::shared_ptr<void> owner;
};

/// Takes a USD file, or the name of a generated scene with an optional size, as in "torus:1000000".
Subject loadSubject(const std::string& argument, const std::string& device);

/// The generated scenes, for the help text.
inline constexpr const char* kGeneratedScenes =
    "torus (50M triangles), forest (1M instances), rocks (10,000 meshes), cloth (2M triangles, deforming), street "
    "(10,000 lights) or neon (1M emissive triangles)";

}  // namespace rayloom::bench
