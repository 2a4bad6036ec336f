// Edits of `Trees`, and the order of an update. mesh_trees.cpp and top_tree.cpp hold the builds.
#include "rayloom/bvh/trees.h"

#include "rayloom/bvh/refit.h"
#include "rayloom/device/launch.h"

namespace rayloom::bvh {

Trees::Trees(Device& device)
    : device_(&device),
      nodes_(device, "tree nodes", kMaxIndex),
      pairs_(device, "triangles", kMaxIndex),
      instances_(device),
      inPlace_(device) {
    // Even with no objects, the top level has an item to be built from.
    instances_.edit(0);
    inPlace_.edit(kTopTree);
}

void Trees::setOptions(const BuildOptions& options) {
    if (options == options_) return;
    options_ = options;
    topWork_ = Work::Build;
    for (uint32_t mesh = 0; mesh < meshes_.size(); ++mesh) {
        if (meshes_[mesh].triangleCount > 0) buildMesh(mesh);
    }
}

void Trees::request(uint32_t mesh, Work work) {
    if (mesh >= meshes_.size()) {
        meshes_.resize(mesh + 1);
        inPlace_.edit(treeOf(mesh));
    }
    if (meshes_[mesh].work == Work::None) pendingMeshes_.push_back(mesh);
    meshes_[mesh].work = std::max(meshes_[mesh].work, work);
}

void Trees::buildMesh(uint32_t mesh) {
    request(mesh, Work::Build);
    releaseMesh(mesh);
}

void Trees::refitMesh(uint32_t mesh) { request(mesh, Work::Refit); }

void Trees::removeMesh(uint32_t mesh) {
    if (mesh >= meshes_.size()) return;
    releaseMesh(mesh);
    meshes_[mesh] = {};
}

void Trees::releaseMesh(uint32_t mesh) {
    settle();
    nodes_.release(std::exchange(meshes_[mesh].nodes, {}));
    pairs_.release(std::exchange(meshes_[mesh].pairs, {}));
}

void Trees::setInstance(ObjectId object, Placement placement, uint32_t mesh, const Affine& worldToTree, uint32_t mask) {
    if (indexOf(object) >= kMaxIndex) throw Error("the scene has too many objects");
    Instance& instance = instances_.edit(indexOf(object));
    const Instance before = instance;
    instance = {worldToTree, kEmptyRef, placement == Placement::Absent ? kNone : treeOf(mesh), placement, mask};

    if (before.placement == Placement::InPlace) inPlace_.edit(before.tree) = 0;
    if (placement == Placement::InPlace) inPlace_.edit(instance.tree) = 1;
    transformedCount_ +=
        (placement == Placement::Transformed ? 1 : 0) - (before.placement == Placement::Transformed ? 1 : 0);
    const bool sameItems =
        placement == before.placement && (placement != Placement::InPlace || instance.tree == before.tree);
    topWork_ = std::max(topWork_, sameItems ? Work::Refit : Work::Build);
}

Instance* Trees::movableInstances() {
    instances_.upload();
    refitInstances();
    return instances_.writableData();
}

void Trees::update(const std::function<MeshSource(uint32_t)>& sourceOf) {
    settle();
    Batch builds;
    Batch refits;
    std::ranges::sort(pendingMeshes_);
    pendingMeshes_.erase(std::ranges::unique(pendingMeshes_).begin(), pendingMeshes_.end());
    for (const uint32_t mesh : pendingMeshes_) {
        MeshTree& tree = meshes_[mesh];
        if (tree.work == Work::None) continue;
        const MeshSource source = sourceOf(mesh);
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
        // The top level holds references into a tree that is in place, and only the root of any other.
        topWork_ = std::max(topWork_, inPlace_[treeOf(mesh)] != 0 ? tree.work : Work::Refit);
    }
    if (topWork_ == Work::None) return;

    if (summaries_.size() < inPlace_.size()) {
        auto grown = Buffer<TreeSummary>::filled(*device_, size_t{inPlace_.size()} * 3 / 2, 0);
        device_->copy(grown.data(), summaries_.data(), summaries_.bytes());
        summaries_ = std::move(grown);
    }
    if (instanceBounds_.size() != instances_.size()) instanceBounds_ = {*device_, instances_.size()};
    // Before the meshes, whose worst-case ranges must come last if they are to be trimmed.
    if (topWork_ == Work::Build) reserveTop();
    refitMeshes(refits);
    buildMeshes(builds);
    for (const uint32_t mesh : std::exchange(pendingMeshes_, {})) meshes_[mesh].work = Work::None;

    instances_.upload();
    inPlace_.upload();
    launch(*device_, "bvh/instances", instances_.size(),
           BoundInstances{meshTrees(), instances_.writableData(), instanceBounds_.data()});
    if (topWork_ == Work::Build) {
        buildTop();
    } else {
        refitTop();
    }
    topWork_ = Work::None;
}

bool Trees::settle() {
    const bool meshesChanged = unsettled_.pairs.count > 0 || !unsettled_.refitted.empty();
    if (!meshesChanged && !unsettled_.topRefitted) return false;
    const std::vector<TreeSummary> summaries =
        download(*device_, summaries_.data(), meshesChanged ? summaries_.size() : 1);
    keepUsedRanges(summaries);

    const Unsettled done = std::exchange(unsettled_, {});
    bool decayed = done.topRefitted && hasDecayed(summaries[kTopTree]);
    if (decayed) topWork_ = Work::Build;
    for (const uint32_t mesh : done.refitted) {
        if (!hasDecayed(summaries[treeOf(mesh)])) continue;
        buildMesh(mesh);
        decayed = true;
    }
    if (!done.built.empty()) {
        nodes_.trim();
        pairs_.trim();
    }
    return decayed;
}

TreesView Trees::view() const {
    return {nodes_.data(),      nodes_.data<NodeLink>(), pairs_.data(),         instances_.data(),
            slotPieces_.data(), topNodes_.first,         transformedCount_ > 0, origin_};
}

MeshTreesView Trees::meshTrees() const {
    return {nodes_.data(), nodes_.data<NodeLink>(), pairs_.data(), summaries_.data(), inPlace_.data()};
}

size_t Trees::bytes() const {
    return nodes_.bytes() + pairs_.bytes() + summaries_.bytes() + instances_.bytes() + inPlace_.bytes() +
           instanceBounds_.bytes() + slotPieces_.bytes();
}

}  // namespace rayloom::bvh
