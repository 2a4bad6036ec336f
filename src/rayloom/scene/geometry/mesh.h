#pragma once

#include "rayloom/scene/geometry/attribute.h"
#include "rayloom/scene/geometry/geometry_records.h"

namespace rayloom {

/// A mesh as it is handed to a scene.
struct Mesh {
    std::vector<Vec3> points;
    std::vector<Triangle> triangles;
    /// If not, `triangles` is empty and every three points in a row make one.
    bool indexed = true;
    /// One for each triangle. If empty, each triangle is a face of its own, in subset 0.
    std::vector<TriangleSource> sources;
    /// Without one named "normals", the mesh is faceted.
    std::vector<Attribute> attributes;
    /// It stands for the unit sphere about its origin, so that an emissive object of it is sampled as one light.
    bool isSphere = false;

    uint32_t triangleCount() const { return static_cast<uint32_t>(indexed ? triangles.size() : points.size() / 3); }
    Triangle triangle(uint32_t index) const { return indexed ? triangles[index] : unindexedTriangle(index); }
    uint32_t subset(uint32_t index) const { return sources.empty() ? 0 : sources[index].subset; }

    /// Perpendicular to a triangle, with its area as length.
    Vec3d areaVector(uint32_t index) const;
    /// Of the points that are finite.
    Box bounds() const;
    /// How far its points reach from its origin.
    float outerRadius() const;
    /// Bit `subset % 32` is set if that subset closes around a volume, or nearly, or is empty.
    uint32_t closedSubsets() const;

    /// Throws if an index is out of range or an array has the wrong length.
    void validate() const;
    void validateAttributes(std::span<const Attribute> candidates) const;
};

}  // namespace rayloom
