// From a hit to a point on a surface, and the values of its material there.
#pragma once

#include "rayloom/math/sampling.h"
#include "rayloom/scene/scene_store.h"

namespace rayloom {

/// A triangle of an object, and a point on it. It reads the scene only when asked.
class SurfacePoint {
public:
    RAYLOOM_HD SurfacePoint(const FlatScene& scene, const Hit& hit)
        : scene_(scene),
          object_(scene.geometry.objects[indexOf(hit.object)]),
          mesh_(scene.geometry.meshes[indexOf(object_.mesh)]),
          triangle_(hit.triangle),
          uv_(hit.uv),
          corners_(mesh_.firstTriangle == kNone ? unindexedTriangle(triangle_)
                                                : scene.geometry.triangles[mesh_.firstTriangle + triangle_]) {}

    RAYLOOM_HD const ObjectRecord& object() const { return object_; }
    RAYLOOM_HD const MeshRecord& mesh() const { return mesh_; }
    RAYLOOM_HD const BindingRecord& appearance() const { return scene_.appearances[indexOf(object_.appearance)]; }

    RAYLOOM_HD TriangleSource source() const {
        return mesh_.firstSource == kNone ? TriangleSource{triangle_, 0}
                                          : scene_.geometry.sources[mesh_.firstSource + triangle_];
    }

    RAYLOOM_HD MaterialId materialId() const {
        const Range bound = appearance().materials;
        const uint32_t subset = bound.count > 1 ? source().subset : 0;
        return scene_.materialIds[bound.first + (subset < bound.count ? subset : 0)];
    }

    RAYLOOM_HD const Material& material() const { return scene_.materials[indexOf(materialId())]; }

    /// In the object's own space.
    RAYLOOM_HD std::array<Vec3, 3> corners() const {
        const Vec3* points = scene_.geometry.points + mesh_.firstPoint;
        return {points[corners_.x], points[corners_.y], points[corners_.z]};
    }

    /// The triangle in the world.
    struct Shape {
        Vec3 position;
        /// From the first corner to the other two.
        Vec3 edge1, edge2;
        /// Of the front face.
        Vec3 normal;
        float area;
        /// A ray that starts this far off the surface cannot hit it through rounding.
        float clearance;

        RAYLOOM_HD Vec3 normalTowards(Vec3 direction) const {
            return normal * std::copysign(1.0F, dot(direction, normal));
        }
        /// The point just off the side that `direction` leaves from.
        RAYLOOM_HD Vec3 departure(Vec3 direction) const { return position + normalTowards(direction) * clearance; }
    };

    RAYLOOM_HD Shape shape() const { return shapeUnder(object_.objectToWorld); }
    RAYLOOM_HD Shape shapeUnder(const Affine& toWorld) const {
        return shapeWith(toWorld, scene_.geometry.points + mesh_.firstPoint);
    }

    /// The same point at an earlier time. An object that is new, or has new triangles, counts as having stood still.
    RAYLOOM_HD Shape shapeIn(const GeometryView& earlier, ObjectId id) const {
        const bool known = indexOf(id) < earlier.objects.size() && earlier.objects[indexOf(id)].mesh == object_.mesh &&
                           earlier.meshes[indexOf(object_.mesh)].version == mesh_.version;
        return shapeWith((known ? earlier.objects[indexOf(id)] : object_).objectToWorld,
                         (known ? earlier.points : scene_.geometry.points) + mesh_.firstPoint);
    }

    RAYLOOM_HD Shape shapeWith(const Affine toWorld, const Vec3* points) const {
        const Vec3 a = points[corners_.x];
        const Vec3 b = points[corners_.y];
        const Vec3 c = points[corners_.z];
        Shape result{.position = toWorld.point(interpolate(a, b, c, uv_)),
                     .edge1 = toWorld.vector(b - a),
                     .edge2 = toWorld.vector(c - a)};
        const Vec3 e1 = result.edge1;
        const Vec3 e2 = result.edge2;
        const Vec3 across{differenceOfProducts(e1.y, e2.z, e1.z, e2.y), differenceOfProducts(e1.z, e2.x, e1.x, e2.z),
                          differenceOfProducts(e1.x, e2.y, e1.y, e2.x)};
        const Vec3 unit = normalizeOr(across, {0, 0, 1});
        result.normal = toWorld.determinant() < 0 ? -unit : unit;
        result.area = 0.5F * dot(across, unit);
        // Errors grow with the numbers that went into the position, and with the triangle's size in the hit test.
        const Vec3 magnitude = toWorld.reach(max(max(abs(a), abs(b)), abs(c))) + abs(toWorld.origin());
        result.clearance = (dot(abs(unit), magnitude) + maxComponent(max(abs(e1), abs(e2)))) * 0x1p-20F;
        return result;
    }

    /// The values of the material's inputs here but `emission`, within their valid ranges. `footprint` is the share of
    /// the triangle's area that a ray's cone covers, and picks the textures' mip levels.
    RAYLOOM_HD SurfaceInputs inputs(const Material& material, float footprint = 0) const {
        SurfaceInputs values = material.inputs;
        for (uint32_t left = material.mapped & ~(1U << indexOf(Input::Emissive)); left != 0; left &= left - 1) {
            const auto input = static_cast<Input>(lowestBit(left));
            // It stays sharp, to agree with what shadow rays find.
            const bool sharp = input == Input::Opacity;
            if (Vec3 value{}; read(material.map(input), value, sharp ? 0 : footprint)) values.set(input, value);
        }
        if (scene_.colors.first != nullptr) recolor(values.diffuse, material);
        return values.clamped();
    }

    /// The chance that the surface is there.
    RAYLOOM_HD float presence(const Material& material) const { return material.cutsOut() ? opacity(material) : 1; }

    /// After any threshold. `Varies` may be false for a material whose opacity is constant.
    template <bool Varies = true> RAYLOOM_HD float opacity(const Material& material) const {
        Vec3 opacity{material.inputs.opacity, 0, 0};
        if (Varies && material.isMapped(Input::Opacity)) read(material.map(Input::Opacity), opacity);
        if (material.opacityThreshold > 0) return opacity.x >= material.opacityThreshold ? 1 : 0;
        return saturate(opacity.x);
    }

    RAYLOOM_HD Vec3 emission(const Material& material) const {
        Vec3 value = material.inputs.emissive;
        if (material.isMapped(Input::Emissive)) read(material.map(Input::Emissive), value);
        return max(Vec3{}, value);
    }

    /// Whether an input has one value all over the object.
    RAYLOOM_HD bool isUniform(const Material& material, Input input) const {
        const AttributeRecord* own = findIn(mesh_.attributes, material.map(input).attribute);
        return !material.isMapped(input) || own == nullptr || own->rate == Interpolation::Constant;
    }

    /// On the side of `shape.normal`, with the normal map applied.
    RAYLOOM_HD Vec3 shadingNormal(const Shape& shape, const Material& material, Vec3 tangentNormal) const {
        Vec3 normal = shape.normal;
        if (Corners authored{}; find(kNormals, authored)) {
            normal = normalizeOr(object_.objectToWorld.normal(authored.at(uv_).xyz()), normal);
            normal = dot(normal, shape.normal) < 0 ? -normal : normal;
        }
        if (tangentNormal.x == 0 && tangentNormal.y == 0) return normal;

        const InputMap& map = material.map(Input::Normal);
        Corners st{};
        if (!find(map.attribute, st)) return normal;
        const StEdges edges(map, st);
        const float handedness = std::copysign(1.0F, edges.area());
        const Vec3 alongS = (shape.edge1 * edges.second.y - shape.edge2 * edges.first.y) * handedness;
        const Vec3 alongT = (shape.edge2 * edges.first.x - shape.edge1 * edges.second.x) * handedness;
        const Vec3 tangent = normalizeOr(alongS - normal * dot(alongS, normal), {});
        const Vec3 bitangent = cross(normal, tangent);
        const Frame frame{tangent, dot(bitangent, alongT) < 0 ? -bitangent : bitangent, normal};
        return normalizeOr(frame.toWorld(tangentNormal), normal);
    }

private:
    /// An attribute at the triangle's corners.
    struct Corners {
        Vec4 a, b, c;
        RAYLOOM_HD Vec4 at(Vec2 uv) const { return interpolate(a, b, c, uv); }
    };

    /// The triangle's two edges in a texture.
    struct StEdges {
        Vec2 first, second;

        RAYLOOM_HD StEdges(const InputMap& map, const Corners& st)
            : first(map.transform(st.b) - map.transform(st.a)), second(map.transform(st.c) - map.transform(st.a)) {}
        RAYLOOM_HD float area() const { return 0.5F * (first.x * second.y - first.y * second.x); }
    };

    RAYLOOM_HD void recolor(Vec3& diffuse, const Material& material) const {
        const Vec3 color = scene_.colors[static_cast<uint32_t>(&object_ - scene_.geometry.objects.data())];
        if (!std::isnan(color.x))
            diffuse = material.map(Input::Diffuse).texture == TextureId::None ? color : color * diffuse;
    }

    RAYLOOM_HD const AttributeRecord* findIn(Range list, AttributeName name) const {
        for (uint32_t i = list.first; i < list.end(); ++i) {
            if (scene_.attributes[i].name == name) return scene_.attributes + i;
        }
        return nullptr;
    }

    RAYLOOM_HD Triangle elementsFor(Interpolation rate) const {
        switch (rate) {
        case Interpolation::Constant: break;
        case Interpolation::Triangle: return Triangle::all(triangle_);
        case Interpolation::Point: return corners_;
        case Interpolation::Corner: return unindexedTriangle(triangle_);
        case Interpolation::Instance: return Triangle::all(object_.instance);
        }
        return {};
    }

    RAYLOOM_HD bool find(AttributeName name, Corners& corners) const {
        const AttributeRecord* found = findIn(mesh_.attributes, name);
        if (found == nullptr) found = findIn(appearance().attributes, name);
        if (found == nullptr) return false;
        const AttributeRecord record = *found;
        const Triangle elements = elementsFor(record.rate);
        const uint32_t width = record.components;
        if ((uint64_t{elements.x} + 1) * width > record.values.count) return false;
        const auto load = [&](uint32_t element) {
            const float* v = scene_.attributeValues + record.values.first + size_t{element} * width;
            if (width == 1) return Vec4{v[0], v[0], v[0], 1};
            return Vec4{v[0], v[1], width > 2 ? v[2] : 0, width > 3 ? v[3] : 1};
        };
        corners = {load(elements.x), load(elements.y), load(elements.z)};
        return true;
    }

    /// Leaves `value` alone, and returns false, where the map is an attribute that is missing.
    RAYLOOM_HD bool read(const InputMap& map, Vec3& value, float footprint = 0) const {
        Corners corners{};
        const bool found = find(map.attribute, corners);
        Vec4 result = found ? corners.at(uv_) : Vec4{map.fallbackSt.x, map.fallbackSt.y, 0, 0};
        if (map.texture != TextureId::None) {
            const float width = footprint > 0 ? std::sqrt(footprint * std::fabs(StEdges(map, corners).area())) : 0;
            result = sampleTexture(scene_.textures, map.texture, map.transform(result), map.wrapS, map.wrapT, width) *
                         map.scale +
                     map.bias;
        } else if (!found) {
            return false;
        }
        value = select(result, map.channel);
        return true;
    }

    const FlatScene& scene_;
    const ObjectRecord& object_;
    MeshRecord mesh_;
    uint32_t triangle_;
    Vec2 uv_;
    Triangle corners_;
};

/// The chance that a hit is on something, and not in a hole of a cut-out.
RAYLOOM_HD float presenceAt(const FlatScene& scene, const Hit& hit) {
    if (!scene.filtersHits ||
        !scene.appearances[indexOf(scene.geometry.objects[indexOf(hit.object)].appearance)].cutsOut)
        return 1;
    const SurfacePoint point(scene, hit);
    return point.presence(point.material());
}

}  // namespace rayloom
