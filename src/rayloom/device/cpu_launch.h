// Runs a loop on every core, compiled for the vector units that the machine has.
#pragma once

#include <tbb/parallel_for.h>

#include <functional>

#include "rayloom/device/interruption.h"
#include "rayloom/math/scalar.h"

namespace rayloom::cpu {

bool hasAvx2();
uint32_t coreCount();

/// Calls `work(i)` for each i below `count`, each on one core: what it launches stays there, with its data in that
/// core's cache, and no core waits for another until the end.
void forEachApart(uint32_t count, const std::function<void(uint32_t)>& work);
/// Whether this thread is in such work.
bool isApart();

// `flatten` inlines the whole kernel, so that all of it takes the wider target and none of it leaks
// into a shared copy of an inline function.
template <class Body>
[[gnu::flatten, gnu::target("avx2,fma,bmi,bmi2,lzcnt")]] void runAvx2(const Body& body, uint32_t begin, uint32_t end) {
    body(begin, end);
}

// For the few machines without AVX2. Flattened, it would take nearly half of the library's build time.
template <class Body> void runBaseline(const Body& body, uint32_t begin, uint32_t end) { body(begin, end); }

/// Calls `body(begin, end)` on pieces of [0, count), which are split no finer than about `grain`.
template <class Body> void forRanges(uint32_t count, uint32_t grain, const Body& body) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const auto run = runBaseline<Body>;  // With checks in it, a flattened kernel takes many minutes to compile.
#else
    const auto run = hasAvx2() ? runAvx2<Body> : runBaseline<Body>;
#endif
    if (count <= grain || isApart()) return run(body, 0, count);
    constexpr uint64_t kGrainsBetweenChecks = 512;
    const uint64_t step = InterruptionScope::isActive() ? kGrainsBetweenChecks * grain * coreCount() : count;
    for (uint64_t first = 0; first < count; first += step) {
        InterruptionScope::check();
        tbb::parallel_for(tbb::blocked_range<uint32_t>(first, min<uint64_t>(count, first + step), grain),
                          [&](const tbb::blocked_range<uint32_t>& range) { run(body, range.begin(), range.end()); });
    }
}

/// Calls `kernel(i)` for each i below `count`.
template <class Kernel> void launchThreads(uint32_t count, const Kernel& kernel) {
    forRanges(count, 256, [&](uint32_t begin, uint32_t end) {
        const Kernel local = kernel;  // A copy cannot alias what the kernel writes.
        for (uint32_t i = begin; i < end; ++i) local(i);
    });
}

}  // namespace rayloom::cpu
