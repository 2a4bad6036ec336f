#include "rayloom/scene/world/worlds.h"

#include "rayloom/device/launch.h"
#include "rayloom/scene/world/world_kernels.h"

namespace rayloom {

void Worlds::reset(uint32_t count) {
    objects_ = {};
    strengths_ = {};
    count_ = count;
    moved_ = changed_ = true;
}

template <class Row> void Worlds::grow(Buffer<Row>& table, size_t rows) {
    if (rows * count_ <= table.size()) return;
    if (rows * count_ > kMostObjects)
        throw BadArgument("{} worlds of {} objects or lights are too many: the limit is {} in all", count_, rows,
                          kMostObjects);
    auto grown = Buffer<Row>::filled(*device_, rows * count_, 0xff);
    device_->copy(grown.data(), table.data(), table.bytes());
    table = std::move(grown);
}

template <class Row> void Worlds::clear(Buffer<Row>& table, size_t row) {
    if (row * count_ < table.size()) device_->fill(table.data() + row * count_, 0xff, count_ * sizeof(Row));
}

template <class Row, class T>
void Worlds::scatter(Buffer<Row>& table, size_t offset, std::span<const uint32_t> rows, const Column<T>& values) {
    if (rows.empty()) return;
    grow(table, size_t{std::ranges::max(rows)} + 1);
    const Buffer<uint32_t> onDevice(*device_, rows);
    auto* first = reinterpret_cast<T*>(reinterpret_cast<char*>(table.data()) + offset);
    launch(*device_, "scene/worlds", rows.size() * count_,
           ScatterToWorlds<T>{count_, onDevice.span(), values, {first, sizeof(Row)}});
    changed_ = true;
}

void Worlds::setTransforms(std::span<const uint32_t> objects, const Column<Affine>& transforms) {
    scatter(objects_, offsetof(WorldObject, transform), objects, transforms);
    moved_ = true;
}

void Worlds::setColors(std::span<const uint32_t> objects, const Column<Vec3>& colors) {
    scatter(objects_, offsetof(WorldObject, color), objects, colors);
}

void Worlds::setShown(std::span<const uint32_t> objects, const Column<float>& shown) {
    scatter(objects_, offsetof(WorldObject, shown), objects, shown);
    moved_ = true;
}

void Worlds::setStrengths(std::span<const uint32_t> lights, const Column<float>& strengths) {
    std::vector<uint32_t> rows(lights.begin(), lights.end());
    for (uint32_t& row : rows) ++row;
    scatter(strengths_, 0, rows, strengths);
}

void Worlds::forget(ObjectId object) { clear(objects_, indexOf(object)); }
void Worlds::forget(LightId light) { clear(strengths_, indexOf(light) + 1); }

bool Worlds::commit(Geometry& geometry, uint32_t lightIdEnd, bool geometryChanged) {
    grow(strengths_, size_t{lightIdEnd} + 1);
    moved_ |= geometryChanged && count_ > 0;
    if (moved_) {
        const auto objectsEach = static_cast<uint32_t>(geometry.bvh().instanceBounds().size());
        grow(objects_, objectsEach);
        const size_t total = size_t{count_} * objectsEach;
        if (records_.size() != total) records_ = {*device_, total};
        if (instances_.size() != total) instances_ = {*device_, total};
        launch(*device_, "scene/worlds", total,
               PlaceInWorlds{.worlds = count_,
                             .objectsEach = objectsEach,
                             .sceneRecords = geometry.view().objects,
                             .sceneInstances = geometry.bvh().view().instances,
                             .bakedByMesh = geometry.bakedTransforms(),
                             .objects = objects_.data(),
                             .records = records_.data(),
                             .instances = instances_.data()});
        tlases_ = geometry.bvh().buildWorlds(instances_.span(), count_);
    }
    moved_ = false;
    return std::exchange(changed_, false);
}

}  // namespace rayloom
