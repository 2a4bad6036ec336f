#include "rayloom/bvh/traverse/queries.h"

#include "rayloom/bvh/traverse/trace.h"

namespace rayloom::bvh {
namespace {

template <HitMode Mode, class Results>
void query(Device& device, const char* name, SceneBvhView bvh, const RayBatch& rays, const Results& results,
           RayOrder order) {
    bvh.hasTransforms |= rays.worlds.count > 0;
    const auto run = [&]<bool General>() {
        trace(device, name, bvh, rays.count, order, QueryJob<Mode, General>{rays, bvh.instances, bvh.origin, results});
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

void intersect(Device& device, const SceneBvhView& bvh, const RayBatch& rays, const HitBatch& hits, RayOrder order) {
    query<HitMode::Closest>(device, "query/intersect", bvh, rays, hits, order);
}

void intersect(Device& device, const SceneBvhView& bvh, std::span<const Ray> rays, std::span<Hit> hits,
               RayOrder order) {
    const RayBatch batch = batchOf(rays, hits.size());
    if (hits.empty()) return;
    constexpr int64_t kStep = sizeof(Hit);
    Hit& first = hits.front();
    intersect(device, bvh, batch,
              {{&first.t, kStep}, {&first.uv, kStep}, {&first.object, kStep}, {&first.triangle, kStep}}, order);
}

void occluded(Device& device, const SceneBvhView& bvh, const RayBatch& rays, uint8_t* results, RayOrder order) {
    query<HitMode::Any>(device, "query/occluded", bvh, rays, results, order);
}

void occluded(Device& device, const SceneBvhView& bvh, std::span<const Ray> rays, std::span<uint8_t> results,
              RayOrder order) {
    occluded(device, bvh, batchOf(rays, results.size()), results.data(), order);
}

void countHits(Device& device, const SceneBvhView& bvh, const RayBatch& rays, uint32_t* counts) {
    launch(device, "query/count", rays.count, CountHits{bvh, rays, counts});
}

}  // namespace rayloom::bvh
