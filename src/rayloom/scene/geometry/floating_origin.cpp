#include "rayloom/scene/geometry/floating_origin.h"

#include "rayloom/scene/geometry/precision.h"

namespace rayloom {
namespace {

/// The box around some objects, and the object at each of its faces.
struct Outline {
    Box box = Box::empty();
    std::array<ObjectId, 6> outermost;

    Outline() { outermost.fill(ObjectId::None); }
    float size() const { return maxComponent(box.extent()); }
    void add(ObjectId id, const Box& bounds) {
        for (int axis = 0; axis < 3; ++axis) {
            if (bounds.lo[axis] < box.lo[axis]) outermost[axis] = id;
            if (bounds.hi[axis] > box.hi[axis]) outermost[3 + axis] = id;
        }
        box.grow(bounds);
    }
};

}  // namespace

// It looks at all objects only when the outermost ones have drawn in, and at none after those that show the scene to
// be near zero, which in most scenes the first few do.
Vec3 FloatingOrigin::choose(Vec3 current, MeshStore& meshes, ObjectStore& objects) {
    constexpr float kFar = 4;
    const std::vector<MeshId> deformed = std::exchange(deformed_, {});
    if (isPinned_) return {};

    Outline outline;
    const auto showsNear = [&](ObjectId id) {
        if (!objects.contains(id) || !isPresent(objects[id], meshes)) return false;
        outline.add(id, transformBox(objects[id].transform.as<float>(), meshes.bounds(objects.meshOf(id))));
        return !outline.box.isEmpty() && maxComponent(outline.box.magnitude()) < kFar / 2 * outline.size();
    };
    bool isNear = std::ranges::any_of(outermost_, showsNear);
    if (!isNear && reach_) {
        isNear = std::ranges::any_of(objects.dirty(), showsNear) || std::ranges::any_of(deformed, [&](MeshId id) {
                     return std::ranges::any_of(objects.usersOf(id), showsNear);
                 });
        reach_->grow(outline.box);
    }
    if (!isNear && (!reach_ || 2 * outline.size() < maxComponent(reach_->extent()))) {
        for (uint32_t index = 0; index < objects.idEnd() && !isNear; ++index) isNear = showsNear(ObjectId{index});
        reach_ = outline.box;
    }
    outermost_.assign(outline.outermost.begin(), outline.outermost.end());
    if (isNear) reach_.reset();
    return reach_ ? zeroFor(*reach_, kFar, current) : Vec3{};
}

}  // namespace rayloom
