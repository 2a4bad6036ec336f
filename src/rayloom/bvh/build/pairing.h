// From meshes to leaves: triangles that share an edge are paired, which nearly halves the tree.
#pragma once

#include "rayloom/bvh/build/morton.h"
#include "rayloom/bvh/triangle_pair.h"
#include "rayloom/math/affine.h"

namespace rayloom::bvh {

/// Triangles in device memory, and how they are to be stored.
struct MeshSource {
    /// Applied to the points as they are copied into the leaves.
    Affine transform = Affine::identity();
    const Vec3* points = nullptr;
    /// Null where every three points in a row make a triangle.
    const Triangle* triangles = nullptr;
    uint32_t triangleCount = 0;
    /// The object that this transform puts in place, if any.
    ObjectId owner = ObjectId::None;
    /// Where a refit finds the mesh's leaves. `SceneBvh` fills it in.
    uint32_t firstPair = 0;

    RAYLOOM_HD Triangle triangle(uint32_t index) const {
        return triangles != nullptr ? triangles[index] : unindexedTriangle(index);
    }

    /// In double the products are exact, so a point is the same in every leaf whatever the compiler fuses.
    RAYLOOM_HD Vec3 placedPoint(uint32_t index) const {
        const Vec3 point = transform.as<double>().point(points[index].as<double>()).as<float>();
        return isInRange(point) ? point : Vec3::all(kNan);
    }

    RAYLOOM_HD TrianglePair makePair(const TrianglePair::Names& names) const {
        const Triangle first = rotated(triangle(names.triangles[0]), names.rotations[0]);
        const uint32_t fourth =
            names.triangles[1] == kNone ? first.x : rotated(triangle(names.triangles[1]), names.rotations[1]).y;
        const Vec3 a = placedPoint(first.x);
        const Vec3 b = placedPoint(first.y);
        const Vec3 c = placedPoint(first.z);
        const Vec3 d = placedPoint(fourth);
        return {{{{{a.x, b.x, c.x, d.x}}, {{a.y, b.y, c.y, d.y}}, {{a.z, b.z, c.z, d.z}}}}, names};
    }

    /// Starting at another corner. The edge from its last corner to its first is the one that a pair shares.
    static RAYLOOM_HD Triangle rotated(Triangle t, uint32_t by) {
        if (by == 0) return t;
        return by == 1 ? Triangle{t.y, t.z, t.x} : Triangle{t.z, t.x, t.y};
    }
};

/// Meshes whose triangles, or pairs, are numbered straight through.
struct MeshBatch {
    const MeshSource* meshes;
    std::span<const BatchEntry> entries;

    struct Place {
        uint32_t entry;
        /// Within the mesh.
        uint32_t index;
    };

    RAYLOOM_HD Place locate(uint32_t i) const {
        const uint32_t entry = findEntry(entries, i);
        return {entry, i - entries[entry].first};
    }
};

/// Finds the triangle that offers a directed edge. Open addressing; all bits start set.
struct EdgeTable {
    static constexpr uint64_t kFree = ~uint64_t{0};

    /// A hash of the edge, above the lowest triangle that offers it.
    std::span<uint64_t> slots;

    static RAYLOOM_HD size_t sizeFor(size_t triangles) { return triangles + triangles / 2 + 1; }

    struct Key {
        uint32_t hash;
        size_t home;
    };

    /// Each mesh's edges start their search in a stretch of its own, which keeps a small mesh's in the cache.
    static RAYLOOM_HD Key keyOf(const MeshBatch& batch, uint32_t entry, uint32_t from, uint32_t to) {
        const uint32_t bits = hash(hash(entry, from), to);
        const size_t begin = sizeFor(batch.entries[entry].first) - 1;
        const size_t end = sizeFor(batch.entries[entry + 1].first) - 1;
        return {bits, begin + (bits * (end - begin) >> 32)};
    }

    RAYLOOM_HD void insert(Key key, uint32_t triangle) const {
        const uint64_t offer = uint64_t{key.hash} << 32 | triangle;
        for (size_t slot = key.home;; slot = next(slot)) {
            const uint64_t held = atomic::compareExchange(slots[slot], kFree, offer);
            if (held == kFree) return;
            if (held >> 32 == key.hash) return static_cast<void>(atomic::lower(slots[slot], offer));
        }
    }

    RAYLOOM_HD uint32_t find(Key key) const {
        size_t slot = key.home;
        while (slots[slot] != kFree && slots[slot] >> 32 != key.hash) slot = next(slot);
        return static_cast<uint32_t>(slots[slot]);
    }

    RAYLOOM_HD size_t next(size_t slot) const { return slot + 1 == slots.size() ? 0 : slot + 1; }
};

/// A triangle's choice of partner, numbered through the batch.
struct Match {
    /// Its longest edge is in the table, and it has yet to look for an answer.
    static constexpr uint32_t kOffered = kMaxIndex + 1;
    static constexpr uint32_t kAlone = kMaxIndex + 2;

    uint32_t partner : 30;
    uint32_t rotation : 2;
};

/// Most files hold the halves of a quad side by side. Other triangles offer their longest edge.
struct MatchNeighbors {
    MeshBatch batch;
    EdgeTable edges;
    Match* matches;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const auto [entry, index] = batch.locate(i);
        const MeshSource& mesh = batch.meshes[entry];
        if (const uint32_t other = index ^ 1; other < mesh.triangleCount) {
            // Both ask in the same order, so that they agree even where two edges are shared.
            const uint32_t rotations = sharedEdge(mesh.triangle(index & ~1U), mesh.triangle(index | 1U));
            if (rotations != kNone) {
                matches[i] = {i - index + other, index < other ? rotations / 3 : rotations % 3};
                return;
            }
        }
        const uint32_t rotation = rotationToLongestEdge(mesh, mesh.triangle(index));
        const Triangle own = MeshSource::rotated(mesh.triangle(index), rotation);
        edges.insert(EdgeTable::keyOf(batch, entry, own.z, own.x), i);
        matches[i] = {Match::kOffered, rotation};
    }

    /// Three times the first's rotation plus the second's, or `kNone`.
    static RAYLOOM_HD uint32_t sharedEdge(Triangle first, Triangle second) {
        uint32_t found = kNone;
        RAYLOOM_UNROLL
        for (uint32_t both = 0; both < 9; ++both) {
            const Triangle a = MeshSource::rotated(first, both / 3);
            const Triangle b = MeshSource::rotated(second, both % 3);
            if (a.x == b.z && a.z == b.x) found = both;
        }
        return found;
    }

    static RAYLOOM_HD uint32_t rotationToLongestEdge(const MeshSource& mesh, Triangle t) {
        const auto squaredLength = [&](uint32_t from, uint32_t to) {
            const Vec3 edge = mesh.points[to] - mesh.points[from];
            return dot(edge, edge);
        };
        return largestAxis({squaredLength(t.z, t.x), squaredLength(t.x, t.y), squaredLength(t.y, t.z)});
    }
};

/// Pairs the triangles that offered the same edge, and marks each pair's first triangle. Runs for one
/// index past the batch's end, so that a scan of the marks ends on their total.
struct MatchOffers {
    MeshBatch batch;
    EdgeTable edges;
    const Match* matches;
    uint32_t* partners;
    uint32_t* startsPair;

    RAYLOOM_HD void operator()(uint32_t i) const {
        if (i == batch.entries.back().first) {
            startsPair[i] = 0;
            return;
        }
        partners[i] = matches[i].partner == Match::kOffered ? answer(i) : matches[i].partner;
        startsPair[i] = partners[i] > i ? 1 : 0;
    }

    RAYLOOM_HD uint32_t answer(uint32_t i) const {
        const auto [entry, index] = batch.locate(i);
        const MeshSource& mesh = batch.meshes[entry];
        const Triangle own = MeshSource::rotated(mesh.triangle(index), matches[i].rotation);
        const uint32_t partner = edges.find(EdgeTable::keyOf(batch, entry, own.x, own.z));
        const uint32_t partnerIndex = partner - (i - index);
        if (partner == kNone || partner == i || partnerIndex >= mesh.triangleCount) return Match::kAlone;
        // Hashes can collide, and many triangles can share an edge.
        const Triangle other = MeshSource::rotated(mesh.triangle(partnerIndex), matches[partner].rotation);
        const bool mutual =
            own.x == other.z && own.z == other.x && edges.find(EdgeTable::keyOf(batch, entry, own.z, own.x)) == i;
        return mutual ? partner : Match::kAlone;
    }
};

/// Writes the leaves, and the builder's references and batch for them. Runs for one index past the end too.
struct WritePairs {
    MeshBatch batch;
    const Match* matches;
    const uint32_t* partners;
    /// The number of pairs that start before each triangle.
    const uint32_t* ranks;
    TrianglePair* pairs;
    uint32_t firstPair;
    PrimRef* primRefs;
    BatchEntry* primRefBatch;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const uint32_t rank = ranks[i];
        if (i == batch.entries.back().first) {
            primRefBatch[batch.entries.size() - 1] = {rank, kNone};
            return;
        }
        const uint32_t partner = partners[i];
        if (partner < i) return;
        const auto [entry, index] = batch.locate(i);
        if (index == 0) primRefBatch[entry] = {rank, batch.entries[entry].tree};

        const MeshSource& mesh = batch.meshes[entry];
        TrianglePair::Names names{{index, kNone}, {static_cast<uint16_t>(matches[i].rotation), 0}, mesh.owner};
        if (partner != Match::kAlone) {
            names.triangles[1] = partner - (i - index);
            names.rotations[1] = matches[partner].rotation;
        }
        const TrianglePair pair = mesh.makePair(names);
        pairs[firstPair + rank] = pair;
        primRefs[rank] = PrimRef::of(pair.bounds(), kLeafBit | (firstPair + rank), entry);
    }
};

/// Copies moved points into the leaves. The batch numbers pairs.
struct UpdatePairs {
    MeshBatch batch;
    TrianglePair* pairs;

    RAYLOOM_HD void operator()(uint32_t i) const {
        const auto [entry, index] = batch.locate(i);
        TrianglePair& pair = pairs[batch.meshes[entry].firstPair + index];
        pair.coordinates = batch.meshes[entry].makePair(pair.names).coordinates;
    }
};

/// For `RefitNodes`.
struct PairBoxes {
    const TrianglePair* pairs;

    RAYLOOM_HD Box operator()(uint32_t ref, uint32_t /*place*/) const { return pairs[leafIndex(ref)].bounds(); }
};

}  // namespace rayloom::bvh
