// Sampling and hitting one light. Shapes are worked on in the light's own space, where they are round
// and of unit size, so any transform is exact.
#pragma once

#include "rayloom/math/sampling.h"
#include "rayloom/scene/light.h"

namespace rayloom {

/// Light that reaches a point from one direction, if nothing is in the way.
struct Incident {
    /// Radiance. For a light of no size, irradiance.
    Vec3 radiance;
    /// By solid angle: 0 if there is no light, and infinite for a light of no size.
    float pdf;
    /// Towards the light.
    Vec3 direction;
    float distance;
};

/// The density in the world of a unit `direction` that has density `pdf` in a light's space.
HOST_DEVICE float worldDensity(const Affine& toLight, Vec3 direction, float pdf) {
    const float shrink = 1.0F / length(toLight.vector(direction));
    return pdf * std::fabs(dot(toLight.rows[0].linear * shrink,
                               cross(toLight.rows[1].linear * shrink, toLight.rows[2].linear * shrink)));
}

class LightShape {
public:
    HOST_DEVICE LightShape(const LightRecord& light, const TextureRecord* textures)
        : light_(light), textures_(textures) {}

    HOST_DEVICE Incident sample(Vec3 from, Vec2 u) const {
        const Vec3 origin = toLocal(from);
        const auto towards = [&](Vec3 point) {
            const Vec3 offset = light_.toWorld.vector(point - origin);
            return arrive(origin, point, normalize(offset), length(offset));
        };
        switch (light_.kind) {
        case LightKind::Point: {
            const Vec3 offset = light_.toWorld.origin() - from;
            const Vec3 direction = normalize(offset);
            return {light_.radiance * shaping(-direction, -direction) / dot(offset, offset), kInfinity, direction,
                    length(offset)};
        }
        case LightKind::Distant: {
            const float pdf = light_.coneHeight > 0 ? conePdf(light_.coneHeight) : kInfinity;
            return {light_.radiance, pdf, light_.toWorld.vector(sampleCone(u, light_.coneHeight)), kInfinity};
        }
        case LightKind::Sphere: return dot(origin, origin) > 1 ? towards(visiblePointOnSphere(origin, u)) : Incident{};
        case LightKind::Rect: return towards({2 * u.x - 1, 2 * u.y - 1, 0});
        case LightKind::Disk: {
            const Vec2 point = sampleDisk(u);
            return towards({point.x, point.y, 0});
        }
        case LightKind::Cylinder: {
            const Vec2 ring = onCircle(u.y);
            return towards({2 * u.x - 1, ring.x, ring.y});
        }
        }
        return {};
    }

    /// The light along a unit `direction`, with the density that `sample` gives it.
    HOST_DEVICE Incident along(Vec3 from, Vec3 direction) const {
        const Vec3 origin = toLocal(from);
        const Vec3 heading = light_.toLight.vector(direction);
        const auto at = [&](float t, Vec3 point) { return t > 0 ? arrive(origin, point, direction, t) : Incident{}; };
        switch (light_.kind) {
        case LightKind::Point: return {};
        case LightKind::Distant: {
            const Vec3 chord = direction - light_.toWorld.column(2);
            if (!(dot(chord, chord) < 2 * light_.coneHeight)) return {};
            return {light_.radiance, conePdf(light_.coneHeight), direction, kInfinity};
        }
        case LightKind::Sphere: {
            const float t = enterUnitBall(origin, heading);
            return at(t, normalize(origin + heading * t));
        }
        case LightKind::Rect:
        case LightKind::Disk: {
            const float t = -origin.z / heading.z;
            const Vec3 point{origin.x + heading.x * t, origin.y + heading.y * t, 0};
            return (light_.kind == LightKind::Rect ? maxComponent(abs(point)) : dot(point, point)) <= 1 ? at(t, point)
                                                                                                        : Incident{};
        }
        case LightKind::Cylinder: {
            const float t = enterUnitBall({0, origin.y, origin.z}, {0, heading.y, heading.z});
            const Vec3 point = origin + heading * t;
            return std::fabs(point.x) <= 1 ? at(t, point) : Incident{};
        }
        }
        return {};
    }

private:
    HOST_DEVICE Vec3 toLocal(Vec3 point) const { return light_.toLight.vector(point - light_.toWorld.origin()); }

    /// NaN on a miss. Works from the closest approach, which stays precise from far away.
    static HOST_DEVICE float enterUnitBall(Vec3 origin, Vec3 heading) {
        const float closest = -dot(origin, heading) / dot(heading, heading);
        const Vec3 gap = origin + heading * closest;
        return closest - std::sqrt((1.0F - dot(gap, gap)) / dot(heading, heading));
    }

    static HOST_DEVICE float sphereConeHeight(Vec3 origin) {
        const float sine2 = 1.0F / dot(origin, origin);
        return sine2 / (1.0F + safeSqrt(1.0F - sine2));
    }

    /// Uniform in the cone that the unit sphere fills as seen from `origin`.
    static HOST_DEVICE Vec3 visiblePointOnSphere(Vec3 origin, Vec2 u) {
        const float distance = length(origin);
        const float drop = u.x * sphereConeHeight(origin);
        const float sine2 = drop * (2.0F - drop);
        const float height = distance * sine2 + (1.0F - drop) * safeSqrt(1.0F - square(distance) * sine2);
        const Vec2 ring = onCircle(u.y) * safeSqrt(1.0F - square(height));
        return Frame::around(origin / distance).toWorld({ring.x, ring.y, height});
    }

    /// From `point` on the shape to `origin`, both in the light's space.
    HOST_DEVICE Incident arrive(Vec3 origin, Vec3 point, Vec3 direction, float distance) const {
        Vec3 normal{0, 0, -1};
        float area = light_.kind == LightKind::Rect ? 4 : kPi;
        if (light_.kind == LightKind::Sphere) normal = point;
        if (light_.kind == LightKind::Cylinder) {
            normal = {0, point.y, point.z};
            area = 4 * kPi;
        }
        const Vec3 back = origin - point;
        const float facing = dot(back, normal);
        if (!(light_.kind == LightKind::Sphere || facing > 0)) return {};
        const float pdf = light_.kind == LightKind::Sphere ? conePdf(sphereConeHeight(origin))
                                                           : dot(back, back) * (length(back) / (facing * area));

        Vec3 radiance = light_.radiance * shaping(-direction, light_.toWorld.normal(normal));
        if (light_.texture != TextureId::None) {
            radiance = radiance * textures_[indexOf(light_.texture)]
                                      .sample({0.5F - 0.5F * point.x, 0.5F + 0.5F * point.y}, Wrap::Clamp, Wrap::Clamp)
                                      .xyz();
        }
        return {radiance, worldDensity(light_.toLight, direction, pdf), direction, distance};
    }

    HOST_DEVICE Vec3 shaping(Vec3 emitted, Vec3 normal) const {
        const Shaping& beam = light_.shaping;
        Vec3 factor = Vec3::all(1.0F);
        if (beam.focus > 0)
            factor = mix(beam.focusTint, factor,
                         std::pow(std::fabs(dot(emitted, normalizeOr(normal, emitted))), beam.focus));
        if (beam.coneAngle >= kPi && beam.coneSoftness <= 0) return factor;
        const float offAxis = std::acos(clamp(-dot(emitted, normalize(light_.toWorld.column(2))), -1.0F, 1.0F));
        const float inside = saturate((beam.coneAngle - offAxis) / max(1e-6F, beam.coneAngle * beam.coneSoftness));
        return factor * (inside * inside * (3.0F - 2.0F * inside));
    }

    const LightRecord& light_;
    const TextureRecord* textures_;
};

class EnvironmentShape {
public:
    HOST_DEVICE EnvironmentShape(const EnvironmentRecord& environment, const TextureRecord* textures)
        : environment_(environment), textures_(textures) {}

    /// `cellBits` picks a cell of the map, and `u` a point in it.
    HOST_DEVICE Incident sample(uint32_t cellBits, Vec2 u) const {
        if (environment_.cells.isEmpty()) return along(sampleCone(u, 2));
        const uint32_t cell = environment_.cells.pick(cellBits);
        const uint32_t row = cell / environment_.columns;
        const Vec2 st{
            (static_cast<float>(cell % environment_.columns) + u.x) / static_cast<float>(environment_.columns),
            (static_cast<float>(row) + u.y) / static_cast<float>(environment_.rows)};
        const Vec2 latitude = onCircle(0.5F * st.y);
        const Vec2 longitude = onCircle(0.5F - st.x);
        const Vec3 local{longitude.y * latitude.y, -latitude.x, longitude.x * latitude.y};
        return arrive(normalize(environment_.toWorld.vector(local)), st, cell, latitude.y);
    }

    HOST_DEVICE Incident along(Vec3 direction) const {
        if (environment_.texture == TextureId::None) return {environment_.radiance, conePdf(2), direction, kInfinity};
        // A texture with no cells is black.
        if (environment_.cells.isEmpty()) return {};
        const Vec3 local = normalize(environment_.toLight.vector(direction));
        const float ring = std::sqrt(square(local.x) + square(local.z));
        const Vec2 st{0.5F - std::atan2(local.x, local.z) / (2 * kPi), std::atan2(ring, -local.y) / kPi};
        const auto cellOf = [](float value, uint32_t count) {
            return min(static_cast<uint32_t>(saturate(value) * static_cast<float>(count)), count - 1);
        };
        return arrive(direction, st,
                      cellOf(st.y, environment_.rows) * environment_.columns + cellOf(st.x, environment_.columns),
                      ring);
    }

private:
    /// `ring` is the radius of the circle of latitude.
    HOST_DEVICE Incident arrive(Vec3 direction, Vec2 st, uint32_t cell, float ring) const {
        const float perArea =
            environment_.cells.chance(cell) * static_cast<float>(environment_.columns * environment_.rows);
        const Vec3 texel = textures_[indexOf(environment_.texture)].sample(st, Wrap::Repeat, Wrap::Clamp).xyz();
        return {environment_.radiance * max(Vec3{}, texel),
                worldDensity(environment_.toLight, direction, perArea / (2 * kPi * kPi * max(ring, 1e-8F))), direction,
                kInfinity};
    }

    const EnvironmentRecord& environment_;
    const TextureRecord* textures_;
};

}  // namespace rayloom
