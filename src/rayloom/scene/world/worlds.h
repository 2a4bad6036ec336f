// Many worlds that share a scene's meshes, objects, materials and lights. Each is the scene, but for what it has been
// given of its own.
#pragma once

#include "rayloom/math/strided.h"
#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/scene/world/world_records.h"

namespace rayloom {

class Worlds {
public:
    static constexpr uint32_t kMostObjects = 1U << 28;

    explicit Worlds(Device& device) : device_(&device) {}

    /// Starts over with this many, which may be 0.
    void reset(uint32_t count);
    uint32_t count() const { return count_; }

    // The values are in device memory, with one for each id in each world, world by world. No id may come twice.
    void setTransforms(std::span<const uint32_t> objects, const Column<Affine>& transforms);
    void setColors(std::span<const uint32_t> objects, const Column<Vec3>& colors);
    void setShown(std::span<const uint32_t> objects, const Column<float>& shown);
    /// See `WorldsView::strength`.
    void setStrengths(std::span<const uint32_t> lights, const Column<float>& strengths);

    // Before the id is given out again.
    void forget(ObjectId object);
    void forget(LightId light);

    /// After the geometry's. Returns whether anything changed.
    bool commit(Geometry& geometry, uint32_t lightIdEnd, bool geometryChanged);
    WorldsView view() const { return {tlases_, records_.data(), objects_.data(), strengths_.data()}; }
    size_t bytes() const { return objects_.bytes() + strengths_.bytes() + records_.bytes() + instances_.bytes(); }

private:
    template <class Row> void grow(Buffer<Row>& table, size_t rows);
    template <class Row> void clear(Buffer<Row>& table, size_t row);
    template <class Row, class T>
    void scatter(Buffer<Row>& table, size_t offset, std::span<const uint32_t> rows, const Column<T>& values);

    Device* device_;
    uint32_t count_ = 0;
    bool moved_ = false;
    bool changed_ = false;
    Buffer<WorldObject> objects_;
    Buffer<float> strengths_;
    Buffer<ObjectRecord> records_;
    Buffer<bvh::Instance> instances_;
    bvh::WorldTlases tlases_;
};

}  // namespace rayloom
