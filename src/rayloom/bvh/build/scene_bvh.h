#pragma once

#include "rayloom/bvh/build/pairing.h"
#include "rayloom/bvh/build/rebraiding.h"
#include "rayloom/bvh/build_options.h"
#include "rayloom/device/arena.h"
#include "rayloom/device/table.h"

namespace rayloom::bvh {

/// Tree 0 is the TLAS, and tree m + 1 is mesh m's.
inline constexpr uint32_t kTlas = 0;
inline uint32_t blasOf(uint32_t mesh) { return mesh + 1; }

/// Totals since the BVH was made.
struct BuildCounts {
    size_t blasBuilds = 0;
    size_t blasRefits = 0;
    size_t tlasBuilds = 0;
    size_t tlasRefits = 0;
};

/// The two-level structure: a BLAS for each mesh and a TLAS over the instances, in
/// shared buffers. The caller numbers meshes and instances. Edits are noted, and `update` acts on them.
class SceneBvh {
public:
    explicit SceneBvh(Device& device);

    /// A change rebuilds every mesh.
    void setOptions(const BuildOptions& options);

    /// New triangles, or the same ones under a new transform or owner.
    void buildBlas(uint32_t mesh);
    /// The same triangles with moved points.
    void refitBlas(uint32_t mesh);
    /// No instance may still use it.
    void removeMesh(uint32_t mesh);

    /// See `SceneBvhView::origin`. The caller has to set every instance anew.
    void setOrigin(Vec3 origin) { origin_ = origin; }
    Vec3 origin() const { return origin_; }

    void reserveInstances(size_t count) { instances_.reserve(count); }
    /// An `InPlace` instance must be the `owner` of its mesh, and ignores `worldToBlas`.
    void setInstance(ObjectId object, Placement placement, uint32_t mesh = kNone,
                     const Affine& worldToBlas = Affine::identity(), uint32_t mask = kNone);
    Placement placement(ObjectId object) const { return instances_[indexOf(object)].placement; }
    /// For a kernel that gives `Transformed` instances a new `worldToBlas`. It lasts until the next `setInstance`.
    Instance* movableInstances();

    /// Edits ask for these by themselves, as needed.
    void requestTlasBuild() { tlasWork_ = Work::Build; }
    void requestTlasRefit() { tlasWork_ = std::max(tlasWork_, Work::Refit); }

    /// Queues the work that the edits call for. `sourceOf` is asked about each mesh that needs any; its
    /// arrays are not read after this update. A mesh with no triangles must have no instance.
    void update(const std::function<MeshSource(uint32_t mesh)>& sourceOf);
    /// Waits for the last update, and gives back the room that its builds did not need. Returns whether
    /// a refit has worn a tree out, in which case the next update builds it anew.
    bool settle();

    /// Queues a TLAS for each of `count` runs of `instances`, which are in device memory and must stay there. They
    /// are `Transformed` or `Absent`, and have their roots. It replaces the last, and is valid until the next update.
    WorldTlases buildWorlds(std::span<const Instance> instances, uint32_t count);

    SceneBvhView view() const;
    /// In device memory, by object.
    std::span<const Box> instanceBounds() const { return instanceBounds_.span(); }
    const BuildCounts& counts() const { return counts_; }
    /// Device memory held, triangles included.
    size_t bytes() const;

private:
    enum class Work : uint8_t { None, Refit, Build };

    struct Blas {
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
        bool tlasRefitted = false;
    };

    /// How much of the BLASes the TLAS takes over.
    struct BraidBudget {
        uint32_t nodes = 0;
        uint32_t splits = 0;
    };

    void request(uint32_t mesh, Work work);
    void releaseBlas(uint32_t mesh);
    void buildBlases(const Batch& batch);
    void refitBlases(const Batch& batch);
    void keepUsedRanges(std::span<const TreeSummary> summaries);

    void reserveNodes(Range& range, size_t count);
    void reserveTlas();
    BlasView blasView() const;
    void buildTlas();
    void refitTlas();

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
    Buffer<SplitRef> slotSplits_;

    std::vector<Blas> meshes_;
    std::vector<uint32_t> pendingMeshes_;
    Unsettled unsettled_;
    Work tlasWork_ = Work::Build;
    Range tlasNodes_, worldNodes_;
    Buffer<TreeSummary> worldSummaries_;
    BraidBudget braidBudget_;
    uint32_t transformedCount_ = 0;
    BuildCounts counts_;
};

}  // namespace rayloom::bvh
