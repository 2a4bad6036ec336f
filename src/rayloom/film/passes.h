// The one table of passes. Hydra, the command line, EXR files and Python all take their names and shapes from it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "rayloom/film/aov.h"
#include "rayloom/math/scalar.h"

namespace rayloom {

/// What each channel is. All take four bytes.
enum class PassType : uint8_t { Color, ColorBytes, Float, Id };

struct Pass {
    Aov aov;
    PassType type;
    uint32_t channels;
    /// Of a `Float` pass, where nothing is hit.
    float background = 0;
    // Each is null where that front does not have the pass.
    /// In Python's `outputs`.
    const char* libraryName = nullptr;
    /// In `--aov`.
    const char* fileName = nullptr;
    std::array<const char*, 4> exrChannels{};
    const char* hydraName = nullptr;
    const char* help = nullptr;
};

/// In the order of `Aov`. A library's caller moves objects, and a file's reader knows prims, so "object" is
/// `Aov::Object` for the one and `Aov::Prim` for the other.
inline constexpr std::array kPasses{
    Pass{.aov = Aov::Color,
         .type = PassType::Color,
         .channels = 4,
         .libraryName = "color",
         .fileName = "color",
         .exrChannels = {"R", "G", "B", "A"},
         .hydraName = "color",
         .help = "RGB, and the share of the pixel that objects cover: linear floats, or sRGB bytes."},
    Pass{.aov = Aov::ColorBytes, .type = PassType::ColorBytes, .channels = 1},
    Pass{.aov = Aov::Depth,
         .type = PassType::Float,
         .channels = 1,
         .background = kInfinity,
         .libraryName = "depth",
         .fileName = "depth",
         .exrChannels = {"Z"},
         .hydraName = "cameraDepth",
         .help = "Along the view axis or, for a fisheye, the ray. Infinite where nothing is hit."},
    Pass{.aov = Aov::Normal,
         .type = PassType::Float,
         .channels = 3,
         .libraryName = "normal",
         .fileName = "normal",
         .exrChannels = {"normal.X", "normal.Y", "normal.Z"},
         .hydraName = "normal",
         .help = "The shading normal of the front face, in the world."},
    Pass{.aov = Aov::Albedo,
         .type = PassType::Float,
         .channels = 3,
         .libraryName = "albedo",
         .fileName = "albedo",
         .exrChannels = {"albedo.R", "albedo.G", "albedo.B"},
         .hydraName = "albedo",
         .help = "The material's colour."},
    Pass{.aov = Aov::Motion,
         .type = PassType::Float,
         .channels = 2,
         .libraryName = "motion",
         .fileName = "motion",
         .exrChannels = {"motion.X", "motion.Y"},
         .hydraName = "motion",
         .help = "Pixels to the right and down since the renderer's last frame."},
    Pass{.aov = Aov::Object,
         .type = PassType::Id,
         .channels = 1,
         .libraryName = "object",
         .help = "The object's id, or -1."},
    Pass{.aov = Aov::Prim,
         .type = PassType::Id,
         .channels = 1,
         .fileName = "object",
         .exrChannels = {"object"},
         .hydraName = "objectId"},
    Pass{.aov = Aov::Material,
         .type = PassType::Id,
         .channels = 1,
         .libraryName = "material",
         .fileName = "material",
         .exrChannels = {"material"},
         .hydraName = "materialId",
         .help = "The material's id, or -1."},
    Pass{.aov = Aov::Instance,
         .type = PassType::Id,
         .channels = 1,
         .libraryName = "instance",
         .fileName = "instance",
         .exrChannels = {"instance"},
         .hydraName = "instanceId",
         .help = "The object's place among its prim's instances or in `add_objects`, or -1."},
    Pass{.aov = Aov::Face,
         .type = PassType::Id,
         .channels = 1,
         .libraryName = "face",
         .fileName = "face",
         .exrChannels = {"face"},
         .hydraName = "elementId",
         .help = "The index of the triangle or the USD polygon, or -1."},
};
static_assert(std::ranges::all_of(kPasses,
                                  [](const Pass& pass) { return &pass == &kPasses[static_cast<size_t>(pass.aov)]; }));

constexpr const Pass& passOf(Aov aov) { return kPasses[static_cast<size_t>(aov)]; }
constexpr uint32_t channelCount(Aov aov) { return passOf(aov).channels; }
constexpr bool holdsIds(Aov aov) { return passOf(aov).type == PassType::Id; }
constexpr bool holdsColor(Aov aov) {
    return passOf(aov).type == PassType::Color || passOf(aov).type == PassType::ColorBytes;
}

/// The passes that a front has, by its names for them: `&Pass::libraryName`, `&Pass::fileName` or `&Pass::hydraName`.
inline std::vector<std::pair<const char*, Aov>> passNames(const char* Pass::* front) {
    std::vector<std::pair<const char*, Aov>> names;
    for (const Pass& pass : kPasses) {
        if (pass.*front != nullptr) names.emplace_back(pass.*front, pass.aov);
    }
    return names;
}

}  // namespace rayloom
