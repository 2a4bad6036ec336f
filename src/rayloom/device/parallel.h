#pragma once

#include <tbb/parallel_for.h>

namespace rayloom {

/// Calls `work(i)` for each i below `count`, on all of the host's cores. For steps too short to be tasks of their own.
template <class Work> void forEachIndex(size_t count, const Work& work) {
    constexpr size_t kGrain = 512;
    const auto run = [&](const tbb::blocked_range<size_t>& range) {
        for (size_t i = range.begin(); i < range.end(); ++i) work(i);
    };
    const tbb::blocked_range<size_t> all(0, count, kGrain);
    count <= kGrain ? run(all) : tbb::parallel_for(all, run);
}

}  // namespace rayloom
