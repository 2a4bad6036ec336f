#pragma once

#include "rayloom/bvh/build_options.h"
#include "rayloom/bvh/pairing.h"
#include "rayloom/bvh/top_level.h"
#include "rayloom/device/arena.h"
#include "rayloom/device/table.h"

namespace rayloom::bvh {

/// Tree 0 is the top level, and tree m + 1 is mesh m's.
inline constexpr uint32_t kTopTree = 0;
inline uint32_t treeOf(uint32_t mesh) { return mesh + 1; }

/// Totals since the trees were made.
struct BuildCounts {
    size_t meshBuilds = 0;
    size_t meshRefits = 0;
    size_t topBuilds = 0;
    size_t topRefits = 0;
};

/// The two-level structure: a tree for each mesh (a BLAS) and one over the instances (the TLAS), in
/// shared buffers. The caller numbers meshes and instances. Edits are noted, and `update` acts on them.
class Trees {
public:
    explicit Trees(Device& device);

    /// A change rebuilds every mesh.
    void setOptions(const BuildOptions& options);

    /// New triangles, or the same ones under a new transform or owner.
    void buildMesh(uint32_t mesh);
    /// The same triangles with moved points.
    void refitMesh(uint32_t mesh);
    /// No instance may still use it.
    void removeMesh(uint32_t mesh);

    /// See `TreesView::origin`. The caller has to set every instance anew.
    void setOrigin(Vec3 origin) { origin_ = origin; }
    Vec3 origin() const { return origin_; }

    void reserveInstances(size_t count) { instances_.reserve(count); }
    /// An `InPlace` instance must be the `owner` of its mesh, and ignores `worldToTree`.
    void setInstance(ObjectId object, Placement placement, uint32_t mesh = kNone,
                     const Affine& worldToTree = Affine::identity(), uint32_t mask = kNone);
    Placement placement(ObjectId object) const { return instances_[indexOf(object)].placement; }
    /// For a kernel that gives `Transformed` instances a new `worldToTree`. It lasts until the next `setInstance`.
    Instance* movableInstances();

    /// Edits ask for these by themselves, as needed.
    void buildInstances() { topWork_ = Work::Build; }
    void refitInstances() { topWork_ = std::max(topWork_, Work::Refit); }

    /// Queues the work that the edits call for. `sourceOf` is asked about each mesh that needs any; its
    /// arrays are not read after this update. A mesh with no triangles must have no instance.
    void update(const std::function<MeshSource(uint32_t mesh)>& sourceOf);
    /// Waits for the last update, and gives back the room that its builds did not need. Returns whether
    /// a refit has worn a tree out, in which case the next update builds it anew.
    bool settle();

    /// Queues a top level for each of `count` runs of `instances`, which are in device memory and must stay there. They
    /// are `Transformed` or `Absent`, and have their roots. It replaces the last, and is valid until the next update.
    WorldTrees buildWorlds(std::span<const Instance> instances, uint32_t count);

    TreesView view() const;
    /// In device memory, by object.
    std::span<const Box> instanceBounds() const { return instanceBounds_.span(); }
    const BuildCounts& counts() const { return counts_; }
    /// Device memory held, triangles included.
    size_t bytes() const;

private:
    enum class Work : uint8_t { None, Refit, Build };

    struct MeshTree {
        Range nodes, pairs;
        uint32_t triangleCount = 0;
        Work work = Work::None;
    };

    /// Meshes that get the same work in one set of launches.
    struct Batch {
        std::vector<uint32_t> meshes;
        std::vector<MeshSource> sources;
    };

    /// What the last update did, whose outcome only the device knows.
    struct Unsettled {
        std::vector<uint32_t> built, refitted;
        Range nodes, pairs;
        bool topRefitted = false;
    };

    /// How much of the meshes' trees the top level takes over.
    struct BraidBudget {
        uint32_t nodes = 0;
        uint32_t pieces = 0;
    };

    void request(uint32_t mesh, Work work);
    void releaseMesh(uint32_t mesh);
    void buildMeshes(const Batch& batch);
    void refitMeshes(const Batch& batch);
    void keepUsedRanges(std::span<const TreeSummary> summaries);

    void reserveNodes(Range& range, size_t count);
    void reserveTop();
    MeshTreesView meshTrees() const;
    void buildTop();
    void refitTop();

    Device* device_;
    BuildOptions options_;
    Vec3 origin_{};
    Arena<Node, NodeLink> nodes_;
    Arena<TrianglePair> pairs_;
    Buffer<TreeSummary> summaries_;
    Table<Instance> instances_;
    /// By tree.
    Table<uint8_t> inPlace_;
    Buffer<Box> instanceBounds_;
    Buffer<Piece> slotPieces_;

    std::vector<MeshTree> meshes_;
    std::vector<uint32_t> pendingMeshes_;
    Unsettled unsettled_;
    Work topWork_ = Work::Build;
    Range topNodes_, worldNodes_;
    Buffer<TreeSummary> worldSummaries_;
    BraidBudget braidBudget_;
    uint32_t transformedCount_ = 0;
    BuildCounts counts_;
};

}  // namespace rayloom::bvh
