// Traces single rays from your own code: a CUDA kernel for a scene on a GPU, or any function for one on the CPU.
#pragma once

#include "rayloom/bvh/traverse/crossings.h"
#include "rayloom/bvh/traverse/traversal.h"

// Only one of the two forms is ever in a file: under nvcc, the host has no box test.
#ifdef __CUDACC__
#define RAYLOOM_TRACES __device__ __forceinline__
#else
#define RAYLOOM_TRACES inline
#endif

namespace rayloom {

/// What `Scene::bvh` and `BoxTree::view` give. Pass them to a kernel by value.
using bvh::BoxTreeView;
using TreesView = bvh::SceneBvhView;

using bvh::EveryHit;

/// A ray passes through any hit for which `accepts(hit)` is false. It may be asked more than once, and in any order.
template <class Accepts = EveryHit>
RAYLOOM_TRACES Hit closestHit(const TreesView& bvh, const Ray& ray, const Accepts& accepts = {}) {
    return bvh::traceRay<HitMode::Closest>(bvh, ray.relativeTo(bvh.origin), accepts);
}

template <class Accepts = EveryHit>
RAYLOOM_TRACES bool isOccluded(const TreesView& bvh, const Ray& ray, const Accepts& accepts = {}) {
    return bvh::traceRay<HitMode::Any>(bvh, ray.relativeTo(bvh.origin), accepts).found();
}

/// Asks `accepts` just once about each hit.
template <class Accepts = EveryHit>
RAYLOOM_TRACES uint32_t countHits(const TreesView& bvh, const Ray& ray, const Accepts& accepts = {}) {
    return bvh::countCrossings(bvh, ray.relativeTo(bvh.origin), accepts);
}

/// Calls `visit(index)` for each box that the ray meets, and for some that it nearly meets.
template <class Visit> RAYLOOM_TRACES void forEachBox(const BoxTreeView& tree, const Ray& ray, const Visit& visit) {
    tree.forEachBox(ray, visit);
}

}  // namespace rayloom
