// A preview's lights. Each stands at one point, and knows its size only to soften its falloff and its highlights.
#pragma once

#include "rayloom/scene/flat_scene.h"
#include "rayloom/sensor/views.h"
#include "rayloom/shading/light_shapes.h"

namespace rayloom {

struct alignas(16) KeyLight {
    /// For a distant light, the direction towards it.
    Vec3 position;
    /// Of a disk of the same area. For a distant light, at a distance of 1.
    float radius;
    /// Along its axis. For a distant light, irradiance.
    Vec3 intensity;
    /// The share of that which falls off with the cosine.
    float flatness;
    Vec3 axis;
    /// A shadow ray stops this far short of it.
    float shadowMargin;
    /// The analytic light or the emissive object that it is, if it is one alone.
    uint32_t emitter = kNone;
    ObjectId object = ObjectId::None;
    LightLinks links;
    bool distant = false;
    bool twoSided = false;
    bool shaped = false;
    /// Whether a reflection's ray can find the light itself.
    bool seen = false;

    struct LightSample {
        /// On a surface that faces it.
        Vec3 irradiance;
        Vec3 direction;
        float distance;
    };

    /// It counts as no nearer than `blur`.
    RAYLOOM_HD LightSample at(const FlatScene& scene, Vec3 point, float blur = 0) const {
        if (distant) return {intensity, position, kInfinity};
        const Vec3 offset = position - point;
        const float distance2 = max(1e-30F, dot(offset, offset));
        const Vec3 direction = offset * inverseSqrt(distance2);
        const float cosine = -dot(direction, axis);
        const float share = mix(1.0F, twoSided ? std::fabs(cosine) : max(0.0F, cosine), flatness);
        // Exact for a sphere, and along the axis of a disk.
        Vec3 irradiance = intensity * (share / max(distance2 + flatness * square(radius), square(max(radius, blur))));
        if (shaped)
            irradiance = irradiance * LightShape(scene.lights.emitters.analytic[emitter], scene.textures)
                                          .shaping(-direction, {0, 0, -flatness});
        return {irradiance, direction, dot(offset, direction)};
    }
};
static_assert(sizeof(KeyLight) == 80);

/// Gives each view the key lights as they are in its world.
struct PlaceKeyLights {
    FlatScene scene;
    Views views;
    std::span<const KeyLight> shared;
    KeyLight* placed;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const auto count = static_cast<uint32_t>(shared.size());
        const uint32_t world = views.world(i / count);
        KeyLight key = shared[i % count];
        if (key.emitter != kNone) {
            key.intensity = key.intensity * scene.worlds.strength(world, key.emitter);
            if (const TextureId texture = scene.lights.emitters.analytic[key.emitter].texture;
                texture != TextureId::None)
                key.intensity =
                    key.intensity *
                    scene.textures[indexOf(texture)].sample({0.5F, 0.5F}, Wrap::Clamp, Wrap::Clamp, 1).xyz();
        }
        if (key.object != ObjectId::None && scene.worlds.tlases.count > 0) {
            const auto poseIn = [&](const FlatScene& where) {
                return where.geometry.objects[indexOf(key.object)].objectToWorld.as<double>();
            };
            const Affine move = (poseIn(scene.inWorld(world)) * poseIn(scene).inverse()).as<float>();
            const float scale = std::cbrt(std::fabs(move.determinant()));
            key.position = move.point(key.position);
            key.axis = normalizeOr(move.normal(key.axis), key.axis);
            key.radius *= scale;
            key.intensity = key.intensity * square(scale);
        }
        placed[i] = key;
    }
};

}  // namespace rayloom
