// A material's patterns: the values of its inputs at a point. They are here, below shading, because a commit weighs
// emitters by them.
#pragma once

#include "rayloom/scene/mesh_point.h"

namespace rayloom {

class MaterialPoint {
public:
    RAYLOOM_HD MaterialPoint(const FlatScene& scene, const Hit& hit)
        : point_(scene, hit), material_(point_.material()) {}

    RAYLOOM_HD const MeshPoint& onMesh() const { return point_; }
    RAYLOOM_HD const Material& material() const { return material_; }

    /// Whether light that passes enters or leaves a solid here.
    RAYLOOM_HD bool isSolid() const {
        return material_.transparency() == Transparency::Refractive && point_.isClosed();
    }

    /// The values of the material's inputs here but `emission`, within their valid ranges. `footprint` is the share of
    /// the triangle's area that a ray's cone covers, and picks the textures' mip levels.
    RAYLOOM_HD SurfaceInputs inputs(float footprint = 0) const {
        SurfaceInputs values = material_.inputs;
        for (uint32_t left = material_.mapped & ~(1U << indexOf(Input::Emissive)); left != 0; left &= left - 1) {
            const auto input = static_cast<Input>(lowestBit(left));
            // It stays sharp, to agree with what shadow rays find.
            const bool sharp = input == Input::Opacity;
            if (Vec3 value{}; read(material_.map(input), value, sharp ? 0 : footprint)) values.set(input, value);
        }
        if (point_.scene().colors.first != nullptr) recolor(values.diffuse);
        return values.clamped();
    }

    /// The probability that the surface is there.
    RAYLOOM_HD float presence() const { return material_.cutsOut() ? opacity() : 1; }

    /// After any threshold. `Varies` may be false for a material whose opacity is constant.
    template <bool Varies = true> RAYLOOM_HD float opacity() const {
        Vec3 opacity{material_.inputs.opacity, 0, 0};
        if (Varies && material_.isMapped(Input::Opacity)) read(material_.map(Input::Opacity), opacity);
        if (material_.opacityThreshold > 0) return opacity.x >= material_.opacityThreshold ? 1 : 0;
        return saturate(opacity.x);
    }

    RAYLOOM_HD Vec3 emission() const {
        Vec3 value = material_.inputs.emissive;
        if (material_.isMapped(Input::Emissive)) read(material_.map(Input::Emissive), value);
        return max(Vec3{}, value);
    }

    /// Whether an input has one value all over the object.
    RAYLOOM_HD bool isUniform(Input input) const {
        return !material_.isMapped(input) || point_.isUniform(material_.map(input).attribute);
    }

    /// On the side of `shape.normal`, with the normal map applied.
    RAYLOOM_HD Vec3 shadingNormal(const TriangleShape& shape, Vec3 tangentNormal) const {
        Vec3 normal = shape.normal;
        if (Corners authored{}; point_.find(kNormals, authored)) {
            normal = normalizeOr(point_.object().objectToWorld.normal(authored.at(point_.uv()).xyz()), normal);
            normal = dot(normal, shape.normal) < 0 ? -normal : normal;
        }
        if (tangentNormal.x == 0 && tangentNormal.y == 0) return normal;

        const InputMap& map = material_.map(Input::Normal);
        Corners st{};
        if (!point_.find(map.attribute, st)) return normal;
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
    using Corners = MeshPoint::Corners;

    /// The triangle's two edges in a texture.
    struct StEdges {
        Vec2 first, second;

        RAYLOOM_HD StEdges(const InputMap& map, const Corners& st)
            : first(map.transform(st.b) - map.transform(st.a)), second(map.transform(st.c) - map.transform(st.a)) {}
        RAYLOOM_HD float area() const { return 0.5F * (first.x * second.y - first.y * second.x); }
    };

    RAYLOOM_HD void recolor(Vec3& diffuse) const {
        const Vec3 color = point_.scene().colors[indexOf(point_.objectId())];
        if (!std::isnan(color.x))
            diffuse = material_.map(Input::Diffuse).texture == TextureId::None ? color : color * diffuse;
    }

    /// Leaves `value` alone, and returns false, where the map is an attribute that is missing.
    RAYLOOM_HD bool read(const InputMap& map, Vec3& value, float footprint = 0) const {
        Corners corners{};
        const bool found = point_.find(map.attribute, corners);
        Vec4 result = found ? corners.at(point_.uv()) : Vec4{map.fallbackSt.x, map.fallbackSt.y, 0, 0};
        if (map.texture != TextureId::None) {
            const float width = footprint > 0 ? std::sqrt(footprint * std::fabs(StEdges(map, corners).area())) : 0;
            result = sampleTexture(point_.scene().textures, map.texture, map.transform(result), map.wrapS, map.wrapT,
                                   width) *
                         map.scale +
                     map.bias;
        } else if (!found) {
            return false;
        }
        value = select(result, map.channel);
        return true;
    }

    MeshPoint point_;
    const Material& material_;
};

}  // namespace rayloom
