#pragma once

#include <utility>

#include "rayloom/bvh/ray.h"
#include "rayloom/scene/geometry/mesh_store.h"
#include "rayloom/scene/material/materials.h"

namespace rayloom {

/// One placement of a mesh.
struct Object {
    MeshId mesh = MeshId::None;
    /// Under a singular one, the object is not there.
    AffineD transform = AffineD::identity();
    /// With none, it is grey in pictures.
    BindingId binding = BindingId::None;
    /// Its place among its prim's instances.
    uint32_t instance = 0;
    Membership links = Membership::None;
    /// See `bvh::Instance`.
    uint32_t mask = kNone;

    bool operator==(const Object&) const = default;
};

/// Objects on the host, and which of them have changed. Transforms that were set on the device are read back when one
/// is asked for, and before any edit: an upload of an edited record would overwrite its neighbours' moves.
class ObjectStore {
public:
    ObjectStore(Device& device, Materials& materials) : device_(&device), materials_(&materials) {}

    void reserveMore(size_t count) { entries_.reserveMore(count); }
    ObjectId add(const Object& object);
    void set(ObjectId id, Object object);
    void setTransform(ObjectId id, const AffineD& transform);
    void remove(ObjectId id);

    /// Notes that a kernel is about to move these objects, and to leave their transforms in `deviceTransforms`. Gives
    /// the ids back with `None` for each that comes again later.
    std::vector<ObjectId> beginDeviceMove(std::span<const ObjectId> ids);
    /// By id.
    AffineD* deviceTransforms() const { return deviceTransforms_.data(); }

    /// Its record has to be made anew.
    void markDirty(ObjectId id);
    void markUsersDirty(MeshId mesh);
    bool isDirty(ObjectId id) const { return entries_[id].dirty; }
    /// It may also have some that are gone, or twice.
    const std::vector<ObjectId>& dirty() const { return dirty_; }
    /// Returns whether it was dirty.
    bool markClean(ObjectId id) { return std::exchange(entries_[id].dirty, false); }
    /// When all are clean.
    void clearDirty() { dirty_ = std::vector<ObjectId>(); }
    /// Its shape has changed, but not its record.
    void noteChange(ObjectId id) { changes_.add({.any = true, .emitters = bindingOf(id).emits}); }
    Changes takeChanges() { return std::exchange(changes_, {}); }

    const Object& operator[](ObjectId id) {
        if (entries_[id].deviceMove != 0) readBack();
        return entries_[id].object;
    }
    // These never wait for the device.
    MeshId meshOf(ObjectId id) const { return entries_[id].object.mesh; }
    const BindingRecord& bindingOf(ObjectId id) const { return materials_->binding(entries_[id].object.binding); }
    std::span<const ObjectId> usersOf(MeshId mesh) const;
    bool contains(ObjectId id) const { return entries_.contains(id); }
    void require(ObjectId id) const { entries_.require(id); }
    template <class Visit> void forEachId(const Visit& visit) const {
        entries_.forEach([&](ObjectId id, const Entry&) { visit(id); });
    }
    uint32_t size() const { return entries_.size(); }
    uint32_t idEnd() const { return entries_.end(); }
    size_t bytes() const { return deviceTransforms_.bytes(); }

private:
    struct Entry {
        Object object;
        /// Its index among its mesh's users.
        uint32_t userIndex = 0;
        bool dirty = false;
        /// The number of its last move on the device that has not been read back, or 0.
        uint64_t deviceMove = 0;
    };

    void readBack();
    void enlistDirty(ObjectId id);
    void attach(ObjectId id, MeshId mesh);
    void detach(ObjectId id);

    Device* device_;
    Materials* materials_;
    BindingId defaultBinding_ = BindingId::None;
    Slots<ObjectId, Entry> entries_{"object"};
    /// By mesh.
    std::vector<std::vector<ObjectId>> users_;
    std::vector<ObjectId> dirty_;
    Changes changes_;
    Buffer<AffineD> deviceTransforms_;
    /// Since the last read-back.
    uint64_t deviceMoves_ = 0;
};

/// Whether rays can hit it.
inline bool isPresent(const Object& object, const MeshStore& meshes) {
    return meshes.traits(object.mesh).triangleCount > 0 && isInvertible(object.transform);
}

}  // namespace rayloom
