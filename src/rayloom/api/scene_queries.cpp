// A scene's ray queries.
#include "rayloom/api/describe_hits.h"
#include "rayloom/api/inputs.h"
#include "rayloom/api/results.h"
#include "rayloom/api/scene_parts.h"
#include "rayloom/bvh/traverse/queries.h"
#include "rayloom/device/launch.h"

namespace rayloom {
namespace {

/// A caller's rays as kernels read them.
class Query {
public:
    Query(const SceneStore& store, const Rays& rays) : store_(&store), inputs_(store.device()) {
        const auto join = [&](const char* name, const Array& array, const Shape& item) {
            Argument argument(name, array);
            argument.joinShape(shape, item);
            fromHost_ = fromHost_ && array.gpu == kHost;
            return argument;
        };
        const Argument origins = join("origins", rays.origins, {3});
        const Argument directions = join("directions", rays.directions, {3});
        const Argument tMin = join("t_min", rays.tMin, {});
        const Argument tMax = join("t_max", rays.tMax, {});
        const std::optional<Argument> mask = rays.mask ? std::optional(join("mask", *rays.mask, {})) : std::nullopt;
        const std::optional<Argument> world = rays.world ? std::optional(join("world", *rays.world, {})) : std::nullopt;

        batch = bvh::RayBatch(countOf(shape));
        batch.worlds = store.flat().worlds.tlases;
        if (world) batch.worldOf = inputs_.indexColumn(*world, shape, batch.worlds.count, "worlds");
        if (!world && batch.worlds.count > 0) throw BadArgument("the scene has worlds, so the rays need a world");
        batch.origins = inputs_.column<Vec3>(origins, shape);
        batch.directions = inputs_.column<Vec3>(directions, shape);
        batch.tMin = inputs_.column<float>(tMin, shape);
        batch.tMax = inputs_.column<float>(tMax, shape);
        batch.masked = mask.has_value();
        if (mask) batch.masks = inputs_.column<uint32_t>(mask->requireWholeNumbers(), shape);
    }

    /// Gives the results their memory, calls `fill`, and leaves them where the rays were.
    template <class Fill> void answer(std::span<Array* const> results, const Fill& fill) const {
        allocate(store_->sharedDevice(), results);
        fill();
        if (fromHost_) moveToHost(store_->device(), results);
    }

    Shape shape;
    bvh::RayBatch batch;

private:
    const SceneStore* store_;
    Inputs inputs_;
    bool fromHost_ = true;
};

template <class T> T* firstOf(const Array& array) { return static_cast<T*>(array.data); }

}  // namespace

bvh::SceneBvhView Scene::trees() const { return parts_->committed().geometry().bvh().view(); }

Hits Scene::intersect(const Rays& rays, HitDetail detail) const {
    const Query query(parts_->committed(), rays);
    const auto floats = [&](int64_t channels) { return shaped(Scalar::Float32, query.shape, channels); };
    const auto ids = [&] { return shaped(Scalar::Int32, query.shape); };
    const bool detailed = detail == HitDetail::Surface;
    Hits hits = detailed ? Hits{floats(0), ids(), ids(), floats(2), floats(3), floats(3), ids(), ids()}
                         : Hits{floats(0), ids(), ids(), floats(2)};
    const std::array all{&hits.t,        &hits.object, &hits.triangle, &hits.uv,
                         &hits.position, &hits.normal, &hits.material, &hits.face};
    query.answer(std::span(all).first(detailed ? 8 : 4), [&] {
        const bvh::HitBatch found{{firstOf<float>(hits.t)},
                                  {firstOf<Vec2>(hits.uv)},
                                  {firstOf<ObjectId>(hits.object)},
                                  {firstOf<uint32_t>(hits.triangle)}};
        bvh::intersect(*device_, trees(), query.batch, found, rays.order);
        if (!detailed) return;
        launch(
            *device_, "query/describe", query.batch.count,
            DescribeHits{parts_->store->flat(), query.batch.worldOf, found, firstOf<Vec3>(hits.position),
                         firstOf<Vec3>(hits.normal), firstOf<MaterialId>(hits.material), firstOf<uint32_t>(hits.face)});
    });
    return hits;
}

Array Scene::occluded(const Rays& rays) const {
    const Query query(parts_->committed(), rays);
    Array blocked = shaped(Scalar::Bool, query.shape);
    query.answer(std::array{&blocked},
                 [&] { bvh::occluded(*device_, trees(), query.batch, firstOf<uint8_t>(blocked), rays.order); });
    return blocked;
}

Array Scene::countHits(const Rays& rays) const {
    const Query query(parts_->committed(), rays);
    Array counts = shaped(Scalar::Int32, query.shape);
    query.answer(std::array{&counts},
                 [&] { bvh::countHits(*device_, trees(), query.batch, firstOf<uint32_t>(counts)); });
    return counts;
}

void Scene::intersect(std::span<const Ray> rays, std::span<Hit> hits, RayOrder order) const {
    bvh::intersect(*device_, trees(), rays, hits, order);
}

void Scene::occluded(std::span<const Ray> rays, std::span<uint8_t> results, RayOrder order) const {
    bvh::occluded(*device_, trees(), rays, results, order);
}

}  // namespace rayloom
