#pragma once

#include "rayloom/device/lanes.h"
#include "rayloom/math/sampling.h"
#include "rayloom/scene/material_point.h"

namespace rayloom {

/// Makes the emissive triangles or the emissive spheres, each with its box and bounds for the light tree.
template <class Emitter> struct GatherEmitters {
    FlatScene scene;
    std::span<const EmitterOffsets> offsets;
    std::span<Emitter> emitters;
    Box* boxes;
    LightBounds* bounds;
    uint32_t* litCount;

    RAYLOOM_HD void operator()(uint32_t first) const {
        const uint32_t lit = lanes::ballot([&](uint32_t lane) {
            return first + lane < emitters.size() && gather(first + lane, emitters[first + lane]);
        });
        lanes::add(*litCount, countBits(lit));
    }

    /// Returns whether it gives light.
    RAYLOOM_HD bool gather(uint32_t i, EmissiveTriangle& emitter) const {
        const uint32_t object = findInterval(objectCount(), i, [&](uint32_t each) { return offsets[each].triangle; });
        const Hit corner{0, {}, ObjectId{object}, i - offsets[object].triangle};
        const MaterialPoint point(scene, corner);
        const TriangleShape shape = point.onMesh().shape();
        const Material& material = point.material();
        const bool varies = material.isMapped(Input::Emissive) || (material.emits() && material.cutsOut());

        Box box{shape.position, shape.position};
        box.grow(shape.position + shape.edge1);
        box.grow(shape.position + shape.edge2);
        const Vec3 radiance = varies ? guessRadiance(corner, 1, 8, brightest(material)) : point.emission();
        const bool lit = bound(i, box, average(radiance) * shape.area, {shape.normal, 0, 0, true});
        emitter = {.corner = shape.position,
                   .object = corner.object,
                   .edge1 = shape.edge1,
                   .triangle = corner.triangle,
                   .edge2 = shape.edge2,
                   .rayOffset = shape.rayOffset,
                   .radiance = lit ? radiance : Vec3{},
                   .varies = lit && varies};
        return lit;
    }

    RAYLOOM_HD bool gather(uint32_t i, EmissiveSphere& emitter) const {
        const ObjectId object{findInterval(objectCount(), i, [&](uint32_t each) { return offsets[each].sphere; })};
        const Hit corner{0, {}, object, 0};
        const MaterialPoint point(scene, corner);
        const Material& material = point.material();
        const Range materials = point.onMesh().binding().materials;
        const bool isUniform = materials.count == 1 && material.isOpaque() && point.isUniform(Input::Emissive);
        Vec3 most{};
        for (uint32_t each = materials.first; each < materials.end(); ++each)
            most = max(most, brightest(scene.materials[indexOf(scene.materialIds[each])]));
        const uint32_t triangles = scene.geometry.triangleCounts[indexOf(point.onMesh().object().mesh)];
        const Vec3 radiance = isUniform ? point.emission() : guessRadiance(corner, triangles, 64, most);

        const Affine toWorld = point.onMesh().object().objectToWorld;
        const Affine toLocal = toWorld.as<double>().inverse().template as<float>();
        const Vec3 corners = Vec3::all(point.onMesh().mesh().outerRadius);
        const Box box = transformBox(toWorld, {-corners, corners});
        const Vec3 x = toWorld.column(0);
        const Vec3 y = toWorld.column(1);
        const Vec3 z = toWorld.column(2);
        const float area = kPi * average({length(cross(y, z)), length(cross(z, x)), length(cross(x, y))});
        const bool lit = bound(i, box, toLocal.isFinite() ? average(radiance) * area : 0, {});
        emitter = {.toWorld = toWorld,
                   .toLocal = toLocal,
                   .radiance = lit ? radiance : Vec3{},
                   .object = object,
                   .outerRadius = corners.x + maxComponent(toLocal.reach(box.magnitude())) * 0x1p-20F,
                   .projectedArea = area,
                   .isUniform = isUniform};
        return lit;
    }

    RAYLOOM_HD uint32_t objectCount() const { return static_cast<uint32_t>(offsets.size()) - 1; }

    /// Returns whether it gives light.
    RAYLOOM_HD bool bound(uint32_t i, const Box& box, float intensity, const EmissionCone& cone) const {
        const bool lit = intensity > 0 && intensity < kInfinity && !bvh::emptyUnlessInRange(box).isEmpty();
        boxes[i] = lit ? box : Box::empty();
        bounds[i] = lit ? LightBounds(box, intensity, cone) : LightBounds();
        return lit;
    }

    /// For a map with values up to 1.
    static RAYLOOM_HD Vec3 brightest(const Material& material) {
        const InputMap& map = material.map(Input::Emissive);
        return material.isMapped(Input::Emissive) ? select(abs(map.scale) + abs(map.bias), map.channel)
                                                  : max(Vec3{}, material.inputs.emissive);
    }

    /// From some points on a run of triangles, and a little of the `most` there can be for what they miss.
    RAYLOOM_HD Vec3 guessRadiance(const Hit& first, uint32_t triangles, uint32_t points, Vec3 most) const {
        constexpr float kUnseen = 1.0F / 64;
        const float step = 1.0F / static_cast<float>(points);
        Vec3 sum{};
        for (uint32_t i = 0; i < points; ++i) {
            const Vec2 u{(static_cast<float>(i) + 0.5F) * step, unitFloat(reverseBits(i)) + 0.5F * step};
            const MaterialPoint point(scene,
                                      {0, sampleTriangle(u), first.object, first.triangle + cellOf(u.x, triangles)});
            sum += point.emission() * point.presence();
        }
        return sum * step + most * kUnseen;
    }
};

}  // namespace rayloom
