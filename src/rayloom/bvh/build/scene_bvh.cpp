// Edits of `SceneBvh`, and the order of an update. blas.cpp and tlas.cpp hold the builds.
#include "rayloom/bvh/build/scene_bvh.h"

#include "rayloom/bvh/build/refit.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

SceneBvh::SceneBvh(Device& device)
    : device_(&device),
      nodes_(device, "tree nodes", kMaxIndex),
      pairs_(device, "triangles", kMaxIndex),
      instances_(device),
      inPlace_(device) {
    // Even with no objects, the TLAS has a reference to be built from.
    instances_.edit(0);
    inPlace_.edit(kTlas);
}

void SceneBvh::setOptions(const BuildOptions& options) {
    if (options == options_) return;
    options_ = options;
    tlasWork_ = Work::Build;
    for (uint32_t mesh = 0; mesh < meshes_.size(); ++mesh) {
        if (meshes_[mesh].triangleCount > 0) buildBlas(mesh);
    }
}

void SceneBvh::request(uint32_t mesh, Work work) {
    if (mesh >= meshes_.size()) {
        meshes_.resize(mesh + 1);
        inPlace_.edit(blasOf(mesh));
    }
    if (meshes_[mesh].work == Work::None) pendingMeshes_.push_back(mesh);
    meshes_[mesh].work = std::max(meshes_[mesh].work, work);
}

void SceneBvh::buildBlas(uint32_t mesh) {
    request(mesh, Work::Build);
    releaseBlas(mesh);
}

void SceneBvh::refitBlas(uint32_t mesh) { request(mesh, Work::Refit); }

void SceneBvh::removeMesh(uint32_t mesh) {
    if (mesh >= meshes_.size()) return;
    releaseBlas(mesh);
    meshes_[mesh] = {};
}

void SceneBvh::releaseBlas(uint32_t mesh) {
    settle();
    nodes_.release(std::exchange(meshes_[mesh].nodes, {}));
    pairs_.release(std::exchange(meshes_[mesh].pairs, {}));
}

void SceneBvh::setInstance(ObjectId object, Placement placement, uint32_t mesh, const Affine& worldToBlas,
                           uint32_t mask) {
    if (indexOf(object) >= kMaxIndex) throw Error("the scene has too many objects");
    Instance& instance = instances_.edit(indexOf(object));
    const Instance before = instance;
    instance = {worldToBlas, kEmptyRef, placement == Placement::Absent ? kNone : blasOf(mesh), placement, mask};

    if (before.placement == Placement::InPlace) inPlace_.edit(before.tree) = 0;
    if (placement == Placement::InPlace) inPlace_.edit(instance.tree) = 1;
    transformedCount_ +=
        (placement == Placement::Transformed ? 1 : 0) - (before.placement == Placement::Transformed ? 1 : 0);
    const bool samePrimRefs =
        placement == before.placement && (placement != Placement::InPlace || instance.tree == before.tree);
    tlasWork_ = std::max(tlasWork_, samePrimRefs ? Work::Refit : Work::Build);
}

Instance* SceneBvh::movableInstances() {
    instances_.upload();
    requestTlasRefit();
    return instances_.writableData();
}

void SceneBvh::update(const std::function<MeshSource(uint32_t)>& sourceOf) {
    settle();
    Batch builds;
    Batch refits;
    std::ranges::sort(pendingMeshes_);
    pendingMeshes_.erase(std::ranges::unique(pendingMeshes_).begin(), pendingMeshes_.end());
    for (const uint32_t mesh : pendingMeshes_) {
        Blas& tree = meshes_[mesh];
        if (tree.work == Work::None) continue;
        MeshSource source = sourceOf(mesh);
        source.firstPair = tree.pairs.first;
        tree.triangleCount = source.triangleCount;
        if (source.triangleCount == 0) {
            tree.work = Work::None;
            continue;
        }
        Batch& batch = tree.work == Work::Build ? builds : refits;
        batch.meshes.reserve(pendingMeshes_.size());
        batch.sources.reserve(pendingMeshes_.size());
        batch.meshes.push_back(mesh);
        batch.sources.push_back(source);
        // The TLAS holds references into a tree that is in place, and only the root of any other.
        tlasWork_ = std::max(tlasWork_, inPlace_[blasOf(mesh)] != 0 ? tree.work : Work::Refit);
    }
    if (tlasWork_ == Work::None) return;

    if (summaries_.size() < inPlace_.size()) {
        auto grown = Buffer<TreeSummary>::filled(*device_, size_t{inPlace_.size()} * 3 / 2, 0);
        device_->copy(grown.data(), summaries_.data(), summaries_.bytes());
        summaries_ = std::move(grown);
    }
    if (instanceBounds_.size() != instances_.size()) instanceBounds_ = {*device_, instances_.size()};
    // Before the meshes, whose worst-case ranges must come last if they are to be trimmed.
    if (tlasWork_ == Work::Build) reserveTlas();
    refitBlases(refits);
    buildBlases(builds);
    for (const uint32_t mesh : std::exchange(pendingMeshes_, {})) meshes_[mesh].work = Work::None;

    instances_.upload();
    inPlace_.upload();
    launch(*device_, "bvh/instances", instances_.size(),
           BoundInstances{blasView(), instances_.writableData(), instanceBounds_.data()});
    if (tlasWork_ == Work::Build) {
        buildTlas();
    } else {
        refitTlas();
    }
    tlasWork_ = Work::None;
}

bool SceneBvh::settle() {
    const bool meshesChanged = unsettled_.pairs.count > 0 || !unsettled_.refitted.empty();
    if (!meshesChanged && !unsettled_.tlasRefitted) return false;
    const std::vector<TreeSummary> summaries =
        download(*device_, summaries_.data(), meshesChanged ? summaries_.size() : 1);
    keepUsedRanges(summaries);

    const Unsettled done = std::exchange(unsettled_, {});
    bool decayed = done.tlasRefitted && hasDecayed(summaries[kTlas]);
    if (decayed) tlasWork_ = Work::Build;
    for (const uint32_t mesh : done.refitted) {
        if (!hasDecayed(summaries[blasOf(mesh)])) continue;
        buildBlas(mesh);
        decayed = true;
    }
    if (!done.built.empty()) {
        nodes_.trim();
        pairs_.trim();
    }
    return decayed;
}

SceneBvhView SceneBvh::view() const {
    return {.nodes = nodes_.data(),
            .links = nodes_.data<NodeLink>(),
            .pairs = pairs_.data(),
            .instances = instances_.data(),
            .splits = slotSplits_.data(),
            .root = tlasNodes_.first,
            .hasTransforms = transformedCount_ > 0,
            .origin = origin_};
}

BlasView SceneBvh::blasView() const {
    return {nodes_.data(), nodes_.data<NodeLink>(), pairs_.data(), summaries_.data(), inPlace_.data()};
}

size_t SceneBvh::bytes() const {
    return nodes_.bytes() + pairs_.bytes() + summaries_.bytes() + instances_.bytes() + inPlace_.bytes() +
           instanceBounds_.bytes() + slotSplits_.bytes();
}

}  // namespace rayloom::bvh
