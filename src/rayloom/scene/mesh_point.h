// From a hit to its records, its place in the world and its attributes.
#pragma once

#include "rayloom/scene/flat_scene.h"

namespace rayloom {

/// A point, and its triangle, in the world.
struct TriangleShape {
    Vec3 position;
    /// From the first corner to the other two.
    Vec3 edge1, edge2;
    /// Of the front face.
    Vec3 normal;
    float area;
    /// A ray that starts this far off the surface cannot hit it through rounding.
    float rayOffset;

    RAYLOOM_HD Vec3 normalTowards(Vec3 direction) const { return normal * std::copysign(1.0F, dot(direction, normal)); }
    /// The point just off the side that `direction` leaves from.
    RAYLOOM_HD Vec3 spawnPoint(Vec3 direction) const { return position + normalTowards(direction) * rayOffset; }
};

/// A triangle of an object, and a point on it. It reads the scene only when asked.
class MeshPoint {
public:
    RAYLOOM_HD MeshPoint(const FlatScene& scene, const Hit& hit)
        : scene_(scene),
          object_(scene.geometry.objects[indexOf(hit.object)]),
          mesh_(scene.geometry.meshes[indexOf(object_.mesh)]),
          triangle_(hit.triangle),
          uv_(hit.uv),
          corners_(mesh_.firstTriangle == kNone ? unindexedTriangle(triangle_)
                                                : scene.geometry.triangles[mesh_.firstTriangle + triangle_]) {}

    RAYLOOM_HD const FlatScene& scene() const { return scene_; }
    RAYLOOM_HD Vec2 uv() const { return uv_; }
    RAYLOOM_HD ObjectId objectId() const {
        return ObjectId{static_cast<uint32_t>(&object_ - scene_.geometry.objects.data())};
    }
    RAYLOOM_HD const ObjectRecord& object() const { return object_; }
    RAYLOOM_HD const MeshRecord& mesh() const { return mesh_; }
    RAYLOOM_HD const BindingRecord& binding() const { return scene_.bindings[indexOf(object_.binding)]; }

    RAYLOOM_HD TriangleSource source() const {
        return mesh_.firstSource == kNone ? TriangleSource{triangle_, 0}
                                          : scene_.geometry.sources[mesh_.firstSource + triangle_];
    }

    RAYLOOM_HD MaterialId materialId() const {
        const Range bound = binding().materials;
        const uint32_t subset = bound.count > 1 ? source().subset : 0;
        return scene_.materialIds[bound.first + (subset < bound.count ? subset : 0)];
    }

    RAYLOOM_HD const Material& material() const { return scene_.materials[indexOf(materialId())]; }

    /// See `Mesh::closedSubsets`.
    RAYLOOM_HD bool isClosed() const { return (mesh_.closedSubsets >> source().subset % 32 & 1) != 0; }

    /// In the object's own space.
    RAYLOOM_HD std::array<Vec3, 3> corners() const {
        const Vec3* points = scene_.geometry.points + mesh_.firstPoint;
        return {points[corners_.x], points[corners_.y], points[corners_.z]};
    }

    RAYLOOM_HD TriangleShape shape() const { return shapeUnder(object_.objectToWorld); }
    RAYLOOM_HD TriangleShape shapeUnder(const Affine& toWorld) const {
        return shapeWith(toWorld, scene_.geometry.points + mesh_.firstPoint);
    }

    /// The same point at an earlier time. An object that is new, or has new triangles, counts as having stood still.
    RAYLOOM_HD TriangleShape shapeIn(const GeometryView& earlier, ObjectId id) const {
        const bool known = indexOf(id) < earlier.objects.size() && earlier.objects[indexOf(id)].mesh == object_.mesh &&
                           earlier.meshes[indexOf(object_.mesh)].version == mesh_.version;
        return shapeWith((known ? earlier.objects[indexOf(id)] : object_).objectToWorld,
                         (known ? earlier.points : scene_.geometry.points) + mesh_.firstPoint);
    }

    RAYLOOM_HD TriangleShape shapeWith(const Affine toWorld, const Vec3* points) const {
        const Vec3 a = points[corners_.x];
        const Vec3 b = points[corners_.y];
        const Vec3 c = points[corners_.z];
        TriangleShape result{.position = toWorld.point(interpolate(a, b, c, uv_)),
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
        result.rayOffset = (dot(abs(unit), magnitude) + maxComponent(max(abs(e1), abs(e2)))) * 0x1p-20F;
        return result;
    }

    /// An attribute at the triangle's corners.
    struct Corners {
        Vec4 a, b, c;
        RAYLOOM_HD Vec4 at(Vec2 uv) const { return interpolate(a, b, c, uv); }
    };

    /// Returns whether the mesh or, failing that, its binding has the attribute.
    RAYLOOM_HD bool find(AttributeName name, Corners& corners) const {
        const AttributeRecord* found = findIn(mesh_.attributes, name);
        if (found == nullptr) found = findIn(binding().attributes, name);
        if (found == nullptr) return false;
        const AttributeRecord record = *found;
        const Triangle elements = elementsFor(record.interpolation);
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

    /// Whether an attribute has one value all over the object, if it has any.
    RAYLOOM_HD bool isUniform(AttributeName name) const {
        const AttributeRecord* own = findIn(mesh_.attributes, name);
        return own == nullptr || own->interpolation == Interpolation::Constant;
    }

private:
    RAYLOOM_HD const AttributeRecord* findIn(Range list, AttributeName name) const {
        for (uint32_t i = list.first; i < list.end(); ++i) {
            if (scene_.attributes[i].name == name) return scene_.attributes + i;
        }
        return nullptr;
    }

    RAYLOOM_HD Triangle elementsFor(Interpolation interpolation) const {
        switch (interpolation) {
        case Interpolation::Constant: break;
        case Interpolation::Triangle: return Triangle::all(triangle_);
        case Interpolation::Point: return corners_;
        case Interpolation::Corner: return unindexedTriangle(triangle_);
        case Interpolation::Instance: return Triangle::all(object_.instance);
        }
        return {};
    }

    const FlatScene& scene_;
    const ObjectRecord& object_;
    MeshRecord mesh_;
    uint32_t triangle_;
    Vec2 uv_;
    Triangle corners_;
};

}  // namespace rayloom
