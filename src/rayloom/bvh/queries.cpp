#include "rayloom/bvh/queries.h"

namespace rayloom::bvh {
namespace {

template <HitMode Mode, class Results>
void query(Device& device, const char* name, TreesView trees, const RayBatch& rays, const Results& results,
           RayOrder order) {
    trees.hasTransforms |= rays.worlds.count > 0;
    const auto run = [&]<bool General>() {
        trace(device, name, trees, rays.count, order,
              QueryJob<Mode, General>{rays, trees.instances, trees.origin, results});
    };
    rays.masked || rays.worlds.count > 0 ? run.template operator()<true>() : run.template operator()<false>();
}

RayBatch batchOf(std::span<const Ray> rays, size_t room) {
    if (rays.size() != room) throw BadArgument("there are {} rays but room for {} results", rays.size(), room);
    return RayBatch(rays.size(), rays.data());
}

}  // namespace

RayBatch::RayBatch(size_t size, const Ray* whole) : count(static_cast<uint32_t>(size)), records(whole) {
    if (size > kMaxIndex) throw BadArgument("one query takes at most {} rays, not {}", kMaxIndex, size);
}

void intersect(Device& device, const TreesView& trees, const RayBatch& rays, const HitBatch& hits, RayOrder order) {
    query<HitMode::Closest>(device, "query/intersect", trees, rays, hits, order);
}

void intersect(Device& device, const TreesView& trees, std::span<const Ray> rays, std::span<Hit> hits, RayOrder order) {
    const RayBatch batch = batchOf(rays, hits.size());
    if (hits.empty()) return;
    constexpr int64_t kStep = sizeof(Hit);
    Hit& first = hits.front();
    intersect(device, trees, batch,
              {{&first.t, kStep}, {&first.uv, kStep}, {&first.object, kStep}, {&first.triangle, kStep}}, order);
}

void occluded(Device& device, const TreesView& trees, const RayBatch& rays, uint8_t* results, RayOrder order) {
    query<HitMode::Any>(device, "query/occluded", trees, rays, results, order);
}

void occluded(Device& device, const TreesView& trees, std::span<const Ray> rays, std::span<uint8_t> results,
              RayOrder order) {
    occluded(device, trees, batchOf(rays, results.size()), results.data(), order);
}

void countHits(Device& device, const TreesView& trees, const RayBatch& rays, uint32_t* counts) {
    launch(device, "query/count", rays.count, CountHits{trees, rays, counts});
}

}  // namespace rayloom::bvh
