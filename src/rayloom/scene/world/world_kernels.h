#pragma once

#include "rayloom/math/strided.h"
#include "rayloom/scene/world/world_records.h"

namespace rayloom {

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
            instance.worldToBlas = worldToBlas(bakedByMesh[indexOf(record.mesh)], transform);
        }
        records[i] = record;
        instances[i] = instance;
    }
};

/// The strengths in one world: that of the environments, and then those of the lights.
struct ReadStrengths {
    WorldsView worlds;
    uint32_t world;
    float* strengths;

    RAYLOOM_HD void operator()(uint32_t i) const { strengths[i] = worlds.strength(world, i == 0 ? kNone : i - 1); }
};

}  // namespace rayloom
