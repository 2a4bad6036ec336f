#pragma once

#include <map>

#include "rayloom/scene/geometry/geometry.h"
#include "rayloom/usd/tessellate/implicit.h"

namespace rayloom::usd {

/// One mesh for all the spheres of a scene, and one for each other form of implicit shape.
class SharedMeshes {
public:
    MeshId hold(Geometry& geometry, const ImplicitForm& form) {
        Entry& entry = entries_[form];
        if (entry.holds == 0) entry.mesh = geometry.addMesh(makeMesh(form));
        ++entry.holds;
        return entry.mesh;
    }

    void release(Geometry& geometry, const ImplicitForm& form) {
        if (--entries_.at(form).holds == 0) geometry.removeMesh(entries_.extract(form).mapped().mesh);
    }

private:
    struct Entry {
        MeshId mesh = MeshId::None;
        size_t holds = 0;
    };

    std::map<ImplicitForm, Entry> entries_;
};

}  // namespace rayloom::usd
