// Sampling and hitting one light. Shapes are worked on in the light's own space, where they are round
// and of unit size, so any transform is exact.
#pragma once

#include "rayloom/math/sampling.h"
#include "rayloom/scene/light/emitter_records.h"
#include "rayloom/scene/texture/texture.h"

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
RAYLOOM_HD float worldDensity(const Affine& toLight, Vec3 direction, float pdf) {
    const float shrink = 1.0F / length(toLight.vector(direction));
    return pdf * std::fabs(dot(toLight.rows[0].linear * shrink,
                               cross(toLight.rows[1].linear * shrink, toLight.rows[2].linear * shrink)));
}

/// By solid angle, of a point that is uniform on a triangle. `areaVector` is its normal times its area.
RAYLOOM_HD float triangleDensity(Vec3 areaVector, Vec3 direction, float distance) {
    return square(distance) / max(1e-30F, std::fabs(dot(direction, areaVector)));
}

RAYLOOM_HD Incident sampleEmissiveTriangle(const EmissiveTriangle& emitter, Vec3 from, Vec2 u) {
    const Vec2 uv = sampleTriangle(u);
    const Vec3 areaVector = cross(emitter.edge1, emitter.edge2) * 0.5F;
    const Vec3 onSurface = emitter.corner - from + emitter.edge1 * uv.x + emitter.edge2 * uv.y;
    const Vec3 offset =
        onSurface - normalizeOr(areaVector, {}) * std::copysign(emitter.rayOffset, dot(onSurface, areaVector));
    const float distance = length(offset);
    return {emitter.radiance, triangleDensity(areaVector, offset / distance, distance), offset / distance, distance};
}

/// Of the cone that the unit sphere fills as seen from `origin`.
RAYLOOM_HD float sphereConeHeight(Vec3 origin) {
    const float sine2 = 1.0F / dot(origin, origin);
    return sine2 / (1.0F + safeSqrt(1.0F - sine2));
}

/// An emissive sphere as seen from a point.
class SphereCone {
public:
    RAYLOOM_HD SphereCone(const EmissiveSphere& sphere, Vec3 from)
        : sphere_(sphere), origin_(sphere.toLocal.vector(from - sphere.toWorld.origin())) {}

    /// Whether all its light is that of a uniform cone. If not, it is sampled by its mesh's triangles.
    RAYLOOM_HD bool exists() const { return sphere_.isUniform && dot(origin_, origin_) > square(sphere_.outerRadius); }

    RAYLOOM_HD float pdf(Vec3 direction) const {
        return worldDensity(sphere_.toLocal, direction, conePdf(sphereConeHeight(origin_)));
    }

    RAYLOOM_HD Incident sample(Vec2 u) const {
        const Vec3 heading = Frame::around(normalize(-origin_)).toWorld(sampleCone(u, sphereConeHeight(origin_)));
        const float closest = -dot(origin_, heading);
        const Vec3 gap = origin_ + heading * closest;
        const Vec3 step = sphere_.toWorld.vector(heading);
        const Vec3 direction = normalize(step);
        return {sphere_.radiance, pdf(direction), direction,
                (closest - safeSqrt(square(sphere_.outerRadius) - dot(gap, gap))) * length(step)};
    }

private:
    const EmissiveSphere& sphere_;
    Vec3 origin_;
};

class LightShape {
public:
    RAYLOOM_HD LightShape(const LightRecord& light, const TextureRecord* textures)
        : light_(light), textures_(textures) {}

    /// Without the texture.
    RAYLOOM_HD Incident sample(Vec3 from, Vec2 u) const {
        const Vec3 origin = toLocal(from);
        Vec3 point{};
        switch (light_.kind) {
        case LightKind::Point: break;
        case LightKind::Distant: {
            const float pdf = light_.coneHeight > 0 ? conePdf(light_.coneHeight) : kInfinity;
            return {light_.radiance, pdf, light_.toWorld.vector(sampleCone(u, light_.coneHeight)), kInfinity};
        }
        case LightKind::Sphere:
            if (!(dot(origin, origin) > 1)) return {};
            point = visiblePointOnSphere(origin, u);
            break;
        case LightKind::Rect: point = {2 * u.x - 1, 2 * u.y - 1, 0}; break;
        case LightKind::Disk: {
            const Vec2 inDisk = sampleDisk(u);
            point = {inDisk.x, inDisk.y, 0};
            break;
        }
        case LightKind::Cylinder: point = visiblePointOnCylinder(origin, u); break;
        }
        const Vec3 offset = light_.toWorld.vector(point - origin);
        return arrive(origin, point, normalize(offset), length(offset));
    }

    /// At the point that `sample` takes for `u`.
    RAYLOOM_HD Vec3 textureAt(Vec2 u) const {
        if (light_.texture == TextureId::None) return Vec3::all(1.0F);
        return textures_[indexOf(light_.texture)].sample({1 - u.x, u.y}, Wrap::Clamp, Wrap::Clamp).xyz();
    }

    /// `along`, for a distant light.
    RAYLOOM_HD Incident alongDistant(Vec3 direction) const {
        const Vec3 chord = direction - light_.toWorld.column(2);
        if (!(dot(chord, chord) < 2 * light_.coneHeight)) return {};
        return {light_.radiance, conePdf(light_.coneHeight), direction, kInfinity};
    }

    /// The light along a unit `direction`, with the density that `sample` gives it.
    RAYLOOM_HD Incident along(Vec3 from, Vec3 direction) const {
        const Vec3 origin = toLocal(from);
        const Vec3 heading = light_.toLight.vector(direction);
        float t = kNan;
        Vec3 point{};
        switch (light_.kind) {
        case LightKind::Point: break;
        case LightKind::Distant: return alongDistant(direction);
        case LightKind::Sphere:
            t = enterUnitBall(origin, heading);
            point = normalize(origin + heading * t);
            break;
        case LightKind::Rect:
        case LightKind::Disk:
            t = -origin.z / heading.z;
            point = {origin.x + heading.x * t, origin.y + heading.y * t, 0};
            if (!((light_.kind == LightKind::Rect ? maxComponent(abs(point)) : dot(point, point)) <= 1)) return {};
            break;
        case LightKind::Cylinder:
            t = enterUnitBall({0, origin.y, origin.z}, {0, heading.y, heading.z});
            point = origin + heading * t;
            if (!(std::fabs(point.x) <= 1)) return {};
            break;
        }
        if (!(t > 0)) return {};
        Incident light = arrive(origin, point, direction, t);
        light.radiance = light.radiance * textureAt({0.5F + 0.5F * point.x, 0.5F + 0.5F * point.y});
        return light;
    }

    /// `normal` is in the light's space.
    RAYLOOM_HD Vec3 shaping(Vec3 emitted, Vec3 normal) const {
        const Shaping& beam = light_.shaping;
        Vec3 factor = Vec3::all(1.0F);
        if (beam.focus > 0)
            factor =
                mix(beam.focusTint, factor,
                    std::pow(std::fabs(dot(emitted, normalizeOr(light_.toWorld.normal(normal), emitted))), beam.focus));
        if (beam.coneAngle >= kPi && beam.coneSoftness <= 0) return factor;
        const float offAxis = std::acos(clamp(-dot(emitted, normalize(light_.toWorld.column(2))), -1.0F, 1.0F));
        const float inside = saturate((beam.coneAngle - offAxis) / max(1e-6F, beam.coneAngle * beam.coneSoftness));
        return factor * (inside * inside * (3.0F - 2.0F * inside));
    }

private:
    RAYLOOM_HD Vec3 toLocal(Vec3 point) const { return light_.toLight.vector(point - light_.toWorld.origin()); }

    /// NaN on a miss. Works from the closest approach, which stays precise from far away.
    static RAYLOOM_HD float enterUnitBall(Vec3 origin, Vec3 heading) {
        const float closest = -dot(origin, heading) / dot(heading, heading);
        const Vec3 gap = origin + heading * closest;
        return closest - std::sqrt((1.0F - dot(gap, gap)) / dot(heading, heading));
    }

    /// Half the angle that the unit cylinder fills, looking along its axis. NaN from inside.
    static RAYLOOM_HD float cylinderHalfAngle(Vec3 origin) {
        return std::asin(inverseSqrt(square(origin.y) + square(origin.z)));
    }

    /// A line along the cylinder as seen from a point, in radii.
    struct Line {
        /// Across the axis, and along it to the line's start.
        float across, start;
        float halfLength;

        RAYLOOM_HD float angle() const {
            return std::atan2(2 * across * halfLength, square(across) + start * (start + 2 * halfLength));
        }
    };

    RAYLOOM_HD Line lineThrough(Vec3 point, Vec3 origin) const {
        const float halfLength = length(light_.toWorld.column(0)) / length(light_.toWorld.column(1));
        return {std::sqrt(square(origin.y - point.y) + square(origin.z - point.z)), (-1 - origin.x) * halfLength,
                halfLength};
    }

    /// Uniform in that angle, and then in the angle along the axis: close to a tube, little of its length counts.
    RAYLOOM_HD Vec3 visiblePointOnCylinder(Vec3 origin, Vec2 u) const {
        const Vec3 across{0, origin.y, origin.z};
        const Vec2 heading = onCircle((u.y - 0.5F) * cylinderHalfAngle(origin) / kPi);
        const float miss = length(across) * heading.y;
        const float inset = safeSqrt(1.0F - square(miss));
        const Vec3 facing = normalize(across);
        const Vec3 onRing = facing * (inset * heading.x + miss * heading.y) +
                            Vec3{0, -facing.z, facing.y} * (miss * heading.x - inset * heading.y);
        const Line line = lineThrough(onRing, origin);
        const Vec2 turn = onCircle(u.x * line.angle() / (2 * kPi));
        const float along =
            (square(line.across) + square(line.start)) * turn.y / (line.across * turn.x - line.start * turn.y);
        return {clamp(along / line.halfLength - 1, -1.0F, 1.0F), onRing.y, onRing.z};
    }

    /// Uniform in the cone that the unit sphere fills as seen from `origin`.
    static RAYLOOM_HD Vec3 visiblePointOnSphere(Vec3 origin, Vec2 u) {
        const float distance = length(origin);
        const float drop = u.x * sphereConeHeight(origin);
        const float sine2 = drop * (2.0F - drop);
        const float height = distance * sine2 + (1.0F - drop) * safeSqrt(1.0F - square(distance) * sine2);
        const Vec2 ring = onCircle(u.y) * safeSqrt(1.0F - square(height));
        return Frame::around(origin / distance).toWorld({ring.x, ring.y, height});
    }

    /// From `point` on the shape to `origin`, both in the light's space.
    RAYLOOM_HD Incident arrive(Vec3 origin, Vec3 point, Vec3 direction, float distance) const {
        const Vec3 back = origin - point;
        const float cubed = dot(back, back) * length(back);
        Vec3 normal{0, 0, -1};
        float pdf = 0;
        switch (light_.kind) {
        case LightKind::Distant: break;
        case LightKind::Point:
            normal = back;
            pdf = kInfinity;
            break;
        case LightKind::Sphere:
            normal = point;
            pdf = conePdf(sphereConeHeight(origin));
            break;
        case LightKind::Rect: pdf = cubed / (-back.z * 4); break;
        case LightKind::Disk: pdf = cubed / (-back.z * kPi); break;
        case LightKind::Cylinder: {
            normal = {0, point.y, point.z};
            const Line line = lineThrough(point, origin);
            pdf = cubed * line.halfLength /
                  ((square(line.across) + square(back.x * line.halfLength)) * line.across * line.angle() * 2 *
                   cylinderHalfAngle(origin));
            break;
        }
        }
        const Vec3 radiance = light_.radiance * shaping(-direction, normal);
        if (light_.kind == LightKind::Point)
            return distance > 0 ? Incident{radiance / square(distance), pdf, direction, distance} : Incident{};
        if (!(pdf > 0 && pdf < kInfinity)) return {};
        return {radiance, worldDensity(light_.toLight, direction, pdf), direction, distance};
    }

    const LightRecord& light_;
    const TextureRecord* textures_;
};

/// A place in a latitude-longitude map.
struct LatLong {
    Vec3 direction;
    Vec2 st;
    /// The radius of its circle of latitude.
    float ring;

    static RAYLOOM_HD LatLong at(Vec2 st) {
        const Vec2 latitude = onCircle(0.5F * st.y);
        const Vec2 longitude = onCircle(0.5F - st.x);
        return {{longitude.y * latitude.y, -latitude.x, longitude.x * latitude.y}, st, latitude.y};
    }

    static RAYLOOM_HD LatLong along(Vec3 direction) {
        const float ring = std::sqrt(square(direction.x) + square(direction.z));
        return {direction,
                {0.5F - std::atan2(direction.x, direction.z) / (2 * kPi), std::atan2(ring, -direction.y) / kPi},
                ring};
    }
};

class EnvironmentShape {
public:
    RAYLOOM_HD EnvironmentShape(const EnvironmentRecord& environment, const TextureRecord* textures)
        : environment_(environment), textures_(textures) {}

    /// `cellBits` picks a cell of the map, and `u` a point in it.
    RAYLOOM_HD Incident sample(uint32_t cellBits, Vec2 u) const {
        if (environment_.cells.isEmpty()) return along(sampleCone(u, 2));
        const uint32_t cell = environment_.cells.pick(cellBits);
        const uint32_t row = cell / environment_.columns;
        const Vec2 st{
            (static_cast<float>(cell % environment_.columns) + u.x) / static_cast<float>(environment_.columns),
            (static_cast<float>(row) + u.y) / static_cast<float>(environment_.rows)};
        const LatLong place = LatLong::at(st);
        return arrive(normalize(environment_.toWorld.vector(place.direction)), st, cell, place.ring);
    }

    RAYLOOM_HD Incident along(Vec3 direction) const {
        if (environment_.texture == TextureId::None) return {environment_.radiance, conePdf(2), direction, kInfinity};
        // A texture with no cells is black.
        if (environment_.cells.isEmpty()) return {};
        const auto [local, st, ring] = LatLong::along(normalize(environment_.toLight.vector(direction)));
        return arrive(direction, st,
                      cellOf(st.y, environment_.rows) * environment_.columns + cellOf(st.x, environment_.columns),
                      ring);
    }

    /// The mean radiance over about this share of the map's height.
    RAYLOOM_HD Vec3 around(Vec3 direction, float footprint) const {
        if (environment_.texture == TextureId::None) return environment_.radiance;
        const Vec2 st = LatLong::along(normalize(environment_.toLight.vector(direction))).st;
        return environment_.radiance *
               max(Vec3{},
                   textures_[indexOf(environment_.texture)].sample(st, Wrap::Repeat, Wrap::Clamp, footprint).xyz());
    }

private:
    RAYLOOM_HD Incident arrive(Vec3 direction, Vec2 st, uint32_t cell, float ring) const {
        const float perArea =
            environment_.cells.pmf(cell) * static_cast<float>(environment_.columns * environment_.rows);
        const Vec3 texel = textures_[indexOf(environment_.texture)].sample(st, Wrap::Repeat, Wrap::Clamp).xyz();
        return {environment_.radiance * max(Vec3{}, texel),
                worldDensity(environment_.toLight, direction, perArea / (2 * kPi * kPi * max(ring, 1e-8F))), direction,
                kInfinity};
    }

    const EnvironmentRecord& environment_;
    const TextureRecord* textures_;
};

}  // namespace rayloom
