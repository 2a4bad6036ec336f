#pragma once

#include <optional>

#include "rayloom/scene/geometry/object_store.h"

namespace rayloom {

/// Floats are coarse far from zero, so the device's are relative to an origin that follows a scene which lies far away
/// as a whole. This chooses it.
class FloatingOrigin {
public:
    /// Keeps it at zero from now on.
    void pin() { isPinned_ = true; }
    void noteDeformed(MeshId mesh) {
        if (reach_) deformed_.push_back(mesh);
    }

    /// Where it should be after the edits that have made objects dirty.
    Vec3 choose(Vec3 current, MeshStore& meshes, ObjectStore& objects);

private:
    bool isPinned_ = false;
    /// Holds every object. A scene that is known to be near zero has none.
    std::optional<Box> reach_;
    /// The meshes with new points, while there is a `reach_`.
    std::vector<MeshId> deformed_;
    /// The objects that last settled where the origin is.
    std::vector<ObjectId> outermost_;
};

}  // namespace rayloom
