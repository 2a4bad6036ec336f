#include "rayloom/scene/light/light_record.h"

namespace rayloom {
namespace {

constexpr double kPiD = std::numbers::pi;

double radians(double degrees) { return degrees * kPiD / 180; }

/// Takes the shape that spans -1 to 1 into the world.
AffineD shapeToWorld(const Light& light, LightKind kind) {
    const double radius = std::fabs(light.radius);
    const auto scaled = [&](Vec3d size) { return light.transform * AffineD::scaling(size); };
    const auto flat = [&](double x, double y) {
        // Scale along Z means nothing to a flat light, and may be zero.
        const AffineD shape = scaled({x, y, 1});
        const Vec3d normal = cross(shape.column(0), shape.column(1));
        const double side = dot(normal, shape.column(2)) < 0 ? -1 : 1;
        return AffineD::fromColumns(shape.column(0), shape.column(1), normal * (side / std::sqrt(length(normal))),
                                    shape.origin());
    };
    switch (kind) {
    case LightKind::Point:
    case LightKind::Distant: {
        const Frame frame = Frame::around(normalize(light.transform.column(2)).as<float>());
        return Affine::fromColumns(frame.x, frame.y, frame.z, light.transform.origin().as<float>()).as<double>();
    }
    case LightKind::Sphere: return scaled(Vec3d::all(radius));
    case LightKind::Rect: return flat(std::fabs(light.width) / 2, std::fabs(light.height) / 2);
    case LightKind::Disk: return flat(radius, radius);
    case LightKind::Cylinder: return scaled({std::fabs(light.length) / 2, radius, radius});
    }
    return {};
}

/// What `normalize` divides by: the area in the world or, for a distant light, the projected solid angle.
double sizeOf(LightKind kind, const AffineD& shape, double halfAngle) {
    const Vec3d x = shape.column(0);
    const Vec3d y = shape.column(1);
    const Vec3d z = shape.column(2);
    const Vec3d faces{length(cross(y, z)), length(cross(z, x)), length(cross(x, y))};
    switch (kind) {
    case LightKind::Point: return 4;  // A sphere shows a quarter of its area in any direction.
    case LightKind::Distant: {
        const double sine2 = square(std::sin(halfAngle));
        if (halfAngle == 0) return 1;
        return kPiD * (halfAngle <= kPiD / 2 ? sine2 : 2 - sine2);
    }
    case LightKind::Sphere: {  // Thomsen's formula: exact for a sphere, and within 1.1% for any ellipsoid.
        constexpr double kPower = 1.6075;
        return 4 * kPiD *
               std::pow((std::pow(faces.x, kPower) + std::pow(faces.y, kPower) + std::pow(faces.z, kPower)) / 3,
                        1 / kPower);
    }
    case LightKind::Rect: return 4 * faces.z;
    case LightKind::Disk: return kPiD * faces.z;
    case LightKind::Cylinder:  // Ramanujan's perimeter of an ellipse.
        return 2 * kPiD * (3 * (faces.y + faces.z) - std::sqrt((3 * faces.y + faces.z) * (faces.y + 3 * faces.z)));
    }
    return 0;
}

/// How much of its area a shape shows at most.
float shownShare(LightKind kind) {
    switch (kind) {
    case LightKind::Point:
    case LightKind::Sphere: return 0.25F;
    case LightKind::Cylinder: return 1 / kPi;
    case LightKind::Distant:
    case LightKind::Rect:
    case LightKind::Disk: return 1;
    }
    return 1;
}

}  // namespace

FlatLight flatten(const Light& light) {
    const LightKind kind =
        light.kind == LightKind::Sphere && light.radius == 0 && light.normalize ? LightKind::Point : light.kind;
    const AffineD shape = shapeToWorld(light, kind);
    const double halfAngle = radians(clamp(light.angle, 0.0F, 360.0F)) / 2;
    const double size = sizeOf(kind, shape, halfAngle);

    LightRecord record{.toWorld = shape.as<float>(),
                       .toLight = shape.inverse().as<float>(),
                       .radiance = max(Vec3{}, light.emission) /
                                   static_cast<float>(light.normalize || kind == LightKind::Point ? size : 1),
                       .coneHeight = static_cast<float>(2 * square(std::sin(halfAngle / 2))),
                       .shaping = light.shaping,
                       .texture = kind == LightKind::Rect ? light.texture : TextureId::None,
                       .links = light.links,
                       .kind = kind,
                       .cameraVisible = light.cameraVisible};
    record.shaping.coneAngle = static_cast<float>(radians(light.shaping.coneAngle));
    if (!record.toWorld.isFinite() || !record.toLight.isFinite() || !isFinite(record.radiance) ||
        maxComponent(record.radiance) == 0)
        return {};

    const float shownSize = static_cast<float>(size) * shownShare(kind);
    if (kind == LightKind::Distant) return {record, shownSize};

    const bool isFlat = kind == LightKind::Rect || kind == LightKind::Disk;
    const Vec3 corner = kind == LightKind::Point ? Vec3{} : Vec3{1, 1, isFlat ? 0.0F : 1.0F};
    const Box box = transformBox(record.toWorld, {-corner, corner});
    if (bvh::emptyUnlessInRange(box).isEmpty()) return {};
    const Vec3 beam = -normalize(shape.column(2)).as<float>();
    const float beamAngle = clamp(record.shaping.coneAngle, 0.0F, kPi);
    const EmissionCone cone =
        isFlat ? EmissionCone{beam, 0, max(0.0F, std::cos(beamAngle))} : EmissionCone{beam, beamAngle};
    return {record, shownSize, box, {box, average(record.radiance) * shownSize, cone}};
}

}  // namespace rayloom
