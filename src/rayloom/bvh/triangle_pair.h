// The leaf of a BLAS.
#pragma once

#include "rayloom/bvh/load_record.h"
#include "rayloom/bvh/node.h"
#include "rayloom/bvh/ray.h"

namespace rayloom::bvh {

/// Two triangles that share an edge: corners (0, 1, 2) and (2, 3, 0). A lone triangle repeats
/// corner 0 as corner 3. A point that is out of range is stored as NaN.
struct alignas(64) TrianglePair {
    struct alignas(16) Row {
        std::array<float, 4> at;
    };

    struct alignas(16) Names {
        /// The second is `kNone` for a lone triangle.
        std::array<uint32_t, 2> triangles;
        /// Which of each triangle's own corners comes first here.
        std::array<uint16_t, 2> rotations;
        /// The object that a ray hits when it gets here without entering an instance.
        ObjectId owner;
    };

    /// By axis, so that a ray's choice of axes is a choice of addresses.
    std::array<Row, 3> coordinates;
    Names names;

    RAYLOOM_HD Vec3 corner(int index) const {
        return {coordinates[0].at[index], coordinates[1].at[index], coordinates[2].at[index]};
    }

    RAYLOOM_HD Box bounds() const {
        Box box = Box::empty();
        RAYLOOM_UNROLL
        for (int index = 0; index < 4; ++index) box.grow(corner(index));
        return box;
    }
};
static_assert(sizeof(TrianglePair) == 64);

/// A hit as traversal carries it, before any id is looked up.
struct PairHit {
    float t;
    /// For the triangle's corners in the pair's order.
    Vec2 uv;
    /// Twice the pair's index, plus one for its second triangle. `kNone` for no hit.
    uint32_t half;
    /// `None` outside any instance.
    ObjectId instance;

    RAYLOOM_HD Hit resolve(const TrianglePair* pairs) const {
        if (half == kNone) return {};
        const TrianglePair::Names names = loadRecord(&pairs[half / 2].names);
        const bool second = (half & 1) != 0;
        const uint32_t rotation = second ? names.rotations[1] : names.rotations[0];
        const Vec3 weights{1.0F - uv.x - uv.y, uv.x, uv.y};
        const int third = 2 - static_cast<int>(rotation);
        const Vec2 own{weights[third == 0 ? 2 : third - 1], weights[third]};
        return {t, own, instance == ObjectId::None ? names.owner : instance,
                second ? names.triangles[1] : names.triangles[0]};
    }
};

}  // namespace rayloom::bvh
