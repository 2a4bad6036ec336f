#pragma once

#include "rayloom/device/lanes.h"
#include "rayloom/scene/surface.h"

namespace rayloom {

/// Makes a source of each triangle of the emissive objects, with its box and bounds for the light tree.
struct GatherGlowingTriangles {
    FlatScene scene;
    std::span<const uint32_t> firstTriangleOf;
    std::span<GlowingTriangle> triangles;
    Box* boxes;
    LightBounds* bounds;
    uint32_t* litCount;

    RAYLOOM_HD void operator()(uint32_t first) const {
        const uint32_t lit =
            lanes::ballot([&](uint32_t lane) { return first + lane < triangles.size() && gather(first + lane); });
        lanes::add(*litCount, countBits(lit));
    }

    /// Returns whether it gives light.
    RAYLOOM_HD bool gather(uint32_t i) const {
        const uint32_t object = findInterval(static_cast<uint32_t>(firstTriangleOf.size()) - 1, i,
                                             [&](uint32_t each) { return firstTriangleOf[each]; });
        const Hit corner{0, {}, ObjectId{object}, i - firstTriangleOf[object]};
        const SurfacePoint point(scene, corner);
        const SurfacePoint::Shape shape = point.shape();
        const Material& material = point.material();
        const bool varies = material.isMapped(Input::Emissive) || (material.emits() && material.cutsOut());

        Box box{shape.position, shape.position};
        box.grow(shape.position + shape.edge1);
        box.grow(shape.position + shape.edge2);
        const Vec3 radiance = varies ? guessRadiance(corner, material) : point.emission(material);
        const float intensity = average(radiance) * shape.area;
        const bool lit = intensity > 0 && intensity < kInfinity && !bvh::emptyUnlessInRange(box).isEmpty();

        triangles[i] = {shape.position,  corner.object,           shape.edge1,  corner.triangle, shape.edge2,
                        shape.clearance, lit ? radiance : Vec3{}, lit && varies};
        boxes[i] = lit ? box : Box::empty();
        bounds[i] = lit ? LightBounds(box, intensity, {shape.normal, 0, 0, true}) : LightBounds();
        return lit;
    }

    /// From a few points, and a little for what they miss.
    RAYLOOM_HD Vec3 guessRadiance(Hit hit, const Material& material) const {
        constexpr uint32_t kPoints = 8;
        constexpr float kUnseen = 1.0F / 64;
        const InputMap& map = material.map(Input::Emissive);
        const Vec3 most = material.isMapped(Input::Emissive) ? select(abs(map.scale) + abs(map.bias), map.channel)
                                                             : max(Vec3{}, material.inputs.emissive);
        Vec3 sum{};
        for (uint32_t i = 0; i < kPoints; ++i) {
            hit.uv =
                sampleTriangle({(static_cast<float>(i) + 0.5F) / kPoints, unitFloat(reverseBits(i)) + 0.5F / kPoints});
            const SurfacePoint point(scene, hit);
            sum += point.emission(material) * point.presence(material);
        }
        return sum / kPoints + most * kUnseen;
    }
};

}  // namespace rayloom
