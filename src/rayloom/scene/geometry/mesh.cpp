#include "rayloom/scene/geometry/mesh.h"

#include <array>

#include "rayloom/bvh/node.h"
#include "rayloom/util/error.h"

namespace rayloom {

Vec3d Mesh::areaVector(uint32_t index) const {
    const Triangle corners = triangle(index);
    const Vec3d first = points[corners.x].as<double>();
    const Vec3d area = cross(points[corners.y].as<double>() - first, points[corners.z].as<double>() - first) * 0.5;
    return isFinite(area) ? area : Vec3d{};
}

Box Mesh::bounds() const {
    Box box = Box::empty();
    for (const Vec3 point : points) {
        if (bvh::isInRange(point)) box.grow(point);
    }
    return box;
}

float Mesh::outerRadius() const {
    float radius = 0;
    for (const Vec3 point : points) radius = max(radius, length(point));
    return radius;
}

uint32_t Mesh::closedSubsets() const {
    // The area vectors of a closed surface cancel. Unlike a search for open edges, this forgives seams and small holes.
    constexpr double kMostOpen = 0.05;
    std::array<Vec3d, 32> sums{};
    std::array<double, 32> areas{};
    for (uint32_t index = 0; index < triangleCount(); ++index) {
        const Vec3d area = areaVector(index);
        sums[subset(index) % 32] += area;
        areas[subset(index) % 32] += length(area);
    }
    uint32_t closed = 0;
    for (uint32_t bit = 0; bit < 32; ++bit) closed |= length(sums[bit]) <= kMostOpen * areas[bit] ? 1U << bit : 0;
    return closed;
}

void Mesh::validate() const {
    if (max(points.size() / 3, triangles.size()) > bvh::kMaxIndex)
        throw Error("a mesh has at most {} triangles", bvh::kMaxIndex);
    if (!indexed && (!triangles.empty() || points.size() % 3 != 0)) {
        throw Error(
            "a mesh that is not indexed needs three points a triangle and no indices, but has {} points "
            "and {} indexed triangles",
            points.size(), triangles.size());
    }
    for (const Triangle& corners : triangles) {
        if (maxComponent(corners) < points.size()) continue;
        throw Error("triangle {} uses point {}, but there are {} points", &corners - triangles.data(),
                    maxComponent(corners), points.size());
    }
    if (!sources.empty() && sources.size() != triangleCount()) {
        throw Error("there are {} triangles but {} sources", triangleCount(), sources.size());
    }
    validateAttributes(attributes);
}

void Mesh::validateAttributes(std::span<const Attribute> candidates) const {
    const std::array<size_t, 5> countByInterpolation{1, triangleCount(), points.size(), size_t{3} * triangleCount(), 0};
    for (const Attribute& attribute : candidates) {
        if (attribute.interpolation == Interpolation::Instance)
            throw Error("attribute '{}' is per instance, so it belongs to a material binding", attribute.name);
        const size_t needed = countByInterpolation[static_cast<size_t>(attribute.interpolation)] * attribute.components;
        if (attribute.values.size() != needed) {
            throw Error("attribute '{}' has {} numbers, but the mesh needs {}", attribute.name, attribute.values.size(),
                        needed);
        }
    }
}

}  // namespace rayloom
