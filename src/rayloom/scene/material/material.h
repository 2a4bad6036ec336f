// UsdPreviewSurface, as plain data. Equal materials have equal bytes: there is no padding.
#pragma once

#include <array>

#include "rayloom/scene/geometry/attribute_record.h"
#include "rayloom/scene/texture/texture.h"

namespace rayloom {

/// The inputs that can vary over a surface.
enum class Input : uint8_t {
    Diffuse,
    Emissive,
    Specular,
    Normal,
    Metallic,
    Roughness,
    Clearcoat,
    ClearcoatRoughness,
    Opacity,
    Ior
};
inline constexpr size_t kInputCount = static_cast<size_t>(Input::Ior) + 1;

enum class Channel : uint16_t { Red, Green, Blue, Alpha, Rgb };

RAYLOOM_HD Vec3 select(Vec4 value, Channel channel) {
    return channel == Channel::Rgb ? value.xyz() : Vec3::all(value[static_cast<int>(channel)]);
}

/// Where a varying input comes from: a texture or, without one, an attribute itself.
struct InputMap {
    Vec4 scale{1, 1, 1, 1};
    Vec4 bias{};
    /// The texture's coordinates are these rows times (attribute.x, attribute.y, 1).
    Vec3 sRow{1, 0, 0};
    Vec3 tRow{0, 1, 0};
    AttributeName attribute = attributeName("st");
    TextureId texture = TextureId::None;
    /// The coordinates on a mesh that lacks the attribute.
    Vec2 fallbackSt{};
    Wrap wrapS = Wrap::Repeat;
    Wrap wrapT = Wrap::Repeat;
    Channel channel = Channel::Rgb;
    uint32_t unused = 0;

    RAYLOOM_HD Vec2 transform(Vec4 st) const { return {dot(sRow, {st.x, st.y, 1}), dot(tRow, {st.x, st.y, 1})}; }
};
static_assert(sizeof(InputMap) == 80);

/// The values of the inputs, with UsdPreviewSurface's defaults.
struct SurfaceInputs {
    Vec3 diffuse = Vec3::all(0.18F);
    Vec3 emissive{};
    Vec3 specular{};
    /// In tangent space, from -1 to 1.
    Vec3 normal{0, 0, 1};
    float metallic = 0;
    float roughness = 0.5F;
    float clearcoat = 0;
    float clearcoatRoughness = 0.01F;
    float opacity = 1;
    float ior = 1.5F;

    /// A scalar input takes the first component.
    RAYLOOM_HD void set(Input input, Vec3 value) {
        switch (input) {
        case Input::Diffuse: diffuse = value; break;
        case Input::Emissive: emissive = value; break;
        case Input::Specular: specular = value; break;
        case Input::Normal: normal = value; break;
        case Input::Metallic: metallic = value.x; break;
        case Input::Roughness: roughness = value.x; break;
        case Input::Clearcoat: clearcoat = value.x; break;
        case Input::ClearcoatRoughness: clearcoatRoughness = value.x; break;
        case Input::Opacity: opacity = value.x; break;
        case Input::Ior: ior = value.x; break;
        }
    }

    RAYLOOM_HD bool canRefract() const { return std::fabs(ior - 1.0F) > 1e-3F; }

    /// Within the ranges in which a surface gives back no more light than it gets.
    RAYLOOM_HD SurfaceInputs clamped() const {
        const auto unit = [](Vec3 color) { return min(Vec3::all(1.0F), max(Vec3{}, color)); };
        return {.diffuse = unit(diffuse),
                .emissive = max(Vec3{}, emissive),
                .specular = unit(specular),
                .normal = normal,
                .metallic = saturate(metallic),
                .roughness = saturate(roughness),
                .clearcoat = saturate(clearcoat),
                .clearcoatRoughness = saturate(clearcoatRoughness),
                .opacity = saturate(opacity),
                .ior = clamp(ior, 0.1F, 10.0F)};
    }
};

enum class OpacityMode : uint8_t {
    /// Opacity fades the diffuse part, and light passes through in its place.
    Transparent,
    /// Opacity fades the whole surface.
    Presence,
};

/// How light gets past a material.
enum class Transparency : uint8_t {
    Opaque,
    /// Opacity is the probability that the surface is there at all, which traversal settles with no shading.
    CutOut,
    /// What the BSDF neither reflects nor absorbs goes straight on.
    ThinWalled,
    /// The boundary of a solid where its mesh is closed, and thin-walled elsewhere.
    Refractive,
};

struct alignas(16) Material {
    /// A mapped input falls back on its value here where its attribute is missing.
    SurfaceInputs inputs;
    /// If above 0, the surface is solid where its opacity reaches this, and absent elsewhere.
    float opacityThreshold = 0;
    /// A bit for each input that has a map.
    uint16_t mapped = 0;
    OpacityMode opacityMode = OpacityMode::Transparent;
    bool specularWorkflow = false;
    std::array<InputMap, kInputCount> maps{};

    RAYLOOM_HD bool isMapped(Input input) const { return (mapped >> static_cast<int>(input) & 1) != 0; }
    RAYLOOM_HD const InputMap& map(Input input) const { return maps[static_cast<size_t>(input)]; }

    void setMap(Input input, const InputMap& source) {
        maps[static_cast<size_t>(input)] = source;
        mapped |= 1U << static_cast<int>(input);
    }

    RAYLOOM_HD bool emits() const { return isMapped(Input::Emissive) || maxComponent(inputs.emissive) > 0; }

    /// Everything that asks whether light passes comes down to this.
    RAYLOOM_HD Transparency transparency() const {
        if (!isMapped(Input::Opacity) && inputs.opacity >= max(1.0F, opacityThreshold)) return Transparency::Opaque;
        // With no highlight and no emission to keep, transparency is the same as absence.
        const bool onlyDiffuse = inputs.ior == 1 && inputs.metallic == 0 && inputs.clearcoat == 0 &&
                                 !specularWorkflow && !emits() && !isMapped(Input::Ior) && !isMapped(Input::Metallic) &&
                                 !isMapped(Input::Clearcoat);
        if (opacityThreshold > 0 || opacityMode == OpacityMode::Presence || onlyDiffuse) return Transparency::CutOut;
        // A textured opacity is taken for a decal.
        const bool refracts =
            map(Input::Opacity).texture == TextureId::None && (isMapped(Input::Ior) || inputs.canRefract());
        return refracts ? Transparency::Refractive : Transparency::ThinWalled;
    }
    RAYLOOM_HD bool isOpaque() const { return transparency() == Transparency::Opaque; }
    RAYLOOM_HD bool cutsOut() const { return transparency() == Transparency::CutOut; }
};
static_assert(sizeof(Material) == 880 && offsetof(Material, maps) == 80);

}  // namespace rayloom
