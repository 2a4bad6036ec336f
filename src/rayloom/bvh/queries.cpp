#include "rayloom/bvh/queries.h"

#include <fmt/format.h>

namespace rayloom::bvh {
namespace {

template <HitMode Mode, class Result>
void query(Device& device, const char* name, const TreesView& trees, std::span<const Ray> rays,
           std::span<Result> results, RayOrder order) {
    if (rays.size() != results.size())
        throw Error(fmt::format("there are {} rays but room for {} results", rays.size(), results.size()));
    if (rays.size() > kMaxIndex)
        throw Error(fmt::format("one query takes at most {} rays, not {}", kMaxIndex, rays.size()));
    const QueryJob<Mode> job{rays, results.data()};
    trace(device, name, trees, job.count(), order, job);
}

}  // namespace

void intersect(Device& device, const TreesView& trees, std::span<const Ray> rays, std::span<Hit> hits, RayOrder order) {
    query<HitMode::Closest>(device, "query/intersect", trees, rays, hits, order);
}

void occluded(Device& device, const TreesView& trees, std::span<const Ray> rays, std::span<uint8_t> results,
              RayOrder order) {
    query<HitMode::Any>(device, "query/occluded", trees, rays, results, order);
}

}  // namespace rayloom::bvh
