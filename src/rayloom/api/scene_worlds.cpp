// A scene's worlds.
#include "rayloom/api/inputs.h"
#include "rayloom/api/scene_parts.h"

namespace rayloom {
namespace {

/// The arguments of a call that gives some ids a value in each world.
struct WorldEdit {
    /// The ids are below `end`, and `require` throws for one that is not in use.
    template <class Require>
    WorldEdit(SceneStore& store, const Argument& given, uint32_t end, const Require& require)
        : inputs(store.device()),
          ids(inputs.indices(given.require({kAnySize}), end, "ids")),
          shape{store.worlds().count(), std::ssize(ids)} {
        if (shape[0] == 0) throw BadArgument("the scene has no worlds");
        std::ranges::for_each(ids, require);
        std::vector<uint32_t> sorted = ids;
        std::ranges::sort(sorted);
        if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
            throw BadArgument("{} has the id {} twice", given.name(), *twice);
    }

    static WorldEdit ofObjects(SceneStore& store, const Array& objects) {
        const Geometry& geometry = store.geometry();
        return {
            store, {"objects", objects}, geometry.objectIdEnd(), [&](uint32_t id) { geometry.require(ObjectId{id}); }};
    }

    template <class T> Column<T> column(const Argument& values) {
        return inputs.column<T>(values.requireBroadcastsTo(shape, Element<T>::shape()), shape);
    }

    Inputs inputs;
    std::vector<uint32_t> ids;
    Shape shape;
};

}  // namespace

void Scene::setWorldCount(uint32_t count) {
    if (count > Worlds::kMostObjects / max(1U, parts_->store->geometry().objectIdEnd()))
        throw BadArgument("{} worlds are too many: the limit is {} objects in all", count, Worlds::kMostObjects);
    if (count > 0) parts_->edit().geometry().pinOrigin();
    parts_->edit().worlds().reset(count);
}

uint32_t Scene::worldCount() const { return parts_->store->worlds().count(); }

void Scene::setWorldTransforms(const Array& objects, const Array& transforms) {
    WorldEdit edit = WorldEdit::ofObjects(*parts_->store, objects);
    const Argument argument("transforms", transforms);
    argument.requireBroadcastsTo(edit.shape, argument.transformItem());
    Geometry& geometry = parts_->edit().geometry();
    for (const uint32_t id : edit.ids) geometry.expectUnseenMoves(geometry.meshOf(ObjectId{id}));
    parts_->edit().worlds().setTransforms(edit.ids, {{edit.inputs.transformsFor(argument, edit.shape)}});
}

void Scene::setWorldVisibility(const Array& objects, const Array& visible) {
    WorldEdit edit = WorldEdit::ofObjects(*parts_->store, objects);
    parts_->edit().worlds().setShown(edit.ids, edit.column<float>({"visible", visible}));
}

void Scene::setWorldColors(const Array& objects, const Array& colors) {
    WorldEdit edit = WorldEdit::ofObjects(*parts_->store, objects);
    if (colors.type == Scalar::UInt8 || colors.type == Scalar::UInt16)
        throw BadArgument("colors must be linear, from 0 to 1");
    parts_->edit().worlds().setColors(edit.ids, edit.column<Vec3>({"colors", colors}));
}

void Scene::setWorldLightStrengths(const Array& lights, const Array& strengths) {
    const Lights& all = parts_->store->lights();
    WorldEdit edit(*parts_->store, {"lights", lights}, all.idEnd(), [&](uint32_t id) { all.require(LightId{id}); });
    parts_->edit().worlds().setStrengths(edit.ids, edit.column<float>({"strengths", strengths}));
}

void Scene::setWorldEnvironmentStrengths(const Array& strengths) {
    WorldEdit edit = WorldEdit::ofObjects(*parts_->store, {});
    edit.shape.pop_back();
    parts_->edit().worlds().setStrengths(std::array{kNone}, edit.column<float>({"strengths", strengths}));
}

}  // namespace rayloom
