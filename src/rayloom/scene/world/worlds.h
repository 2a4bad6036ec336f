// Many worlds that share a scene's meshes, objects, materials and lights. Each is the scene, but for what it has been
// given of its own.
#pragma once

#include "rayloom/math/strided.h"
#include "rayloom/scene/geometry/geometry.h"

namespace rayloom {

/// One object in one world. What is NaN is as in the scene.
struct alignas(64) WorldObject {
    Affine transform;
    /// In place of its materials' diffuse colours, or times their textures.
    Vec3 color;
    /// It is not there if this is 0.
    float shown;
};

struct WorldsView {
    bvh::WorldTrees trees;
    /// World by world.
    const ObjectRecord* records = nullptr;
    // These go by id, and then by world, so that new ids only add to the end.
    const WorldObject* objects = nullptr;
    /// The environments come first, and then the lights. NaN is 1.
    const float* strengths = nullptr;

    /// What multiplies a light or, for `kNone`, the environments.
    RAYLOOM_HD float strength(uint32_t world, uint32_t light) const {
        const float given = trees.count > 0 ? strengths[size_t{light + 1} * trees.count + world] : 1;
        return std::isnan(given) ? 1 : max(0.0F, given);
    }
};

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
    WorldsView view() const { return {trees_, records_.data(), objects_.data(), strengths_.data()}; }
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
    bvh::WorldTrees trees_;
};

template <class T> struct ScatterToWorlds {
    uint32_t worlds;
    std::span<const uint32_t> rows;
    Column<T> values;
    Strided<T> table;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const auto each = static_cast<uint32_t>(rows.size());
        table[rows[i % each] * worlds + i / each] = values[i];
    }
};

/// Makes each world's records and instances from the scene's.
struct PlaceInWorlds {
    uint32_t worlds, objectsEach;
    std::span<const ObjectRecord> sceneRecords;
    const bvh::Instance* sceneInstances;
    const Affine* bakedByMesh;
    const WorldObject* objects;
    ObjectRecord* records;
    bvh::Instance* instances;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t id = i % objectsEach;
        const WorldObject own = objects[id * worlds + i / objectsEach];
        ObjectRecord record = id < sceneRecords.size() ? sceneRecords[id] : ObjectRecord{};
        bvh::Instance instance = sceneInstances[id];
        if (!std::isnan(own.transform.rows[0].translation)) record.objectToWorld = own.transform;
        const AffineD transform = record.objectToWorld.as<double>();
        if (instance.placement == bvh::Placement::Absent || own.shown == 0 || !isInvertible(transform)) {
            instance.placement = bvh::Placement::Absent;
            // With no area, it gives no light.
            record.objectToWorld = {};
        } else {
            instance.placement = bvh::Placement::Transformed;
            instance.worldToTree = worldToTree(bakedByMesh[indexOf(record.mesh)], transform);
        }
        records[i] = record;
        instances[i] = instance;
    }
};

}  // namespace rayloom
