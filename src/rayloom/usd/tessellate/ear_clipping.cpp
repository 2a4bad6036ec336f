#include "rayloom/usd/tessellate/ear_clipping.h"

#include <queue>

#include "rayloom/usd/tessellate/polygons.h"

namespace rayloom::usd {
namespace {

/// In the polygon's plane.
using Point = std::array<double, 2>;

double turn(Point a, Point b, Point c) { return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]); }

/// Anticlockwise. Dropping an axis keeps the coordinates exact.
std::vector<Point> projected(std::span<const Vec3> points, std::span<const int> corners) {
    const Vec3d normal = polygonNormal(points, corners);
    const int axis = largestAxis(abs(normal / max(1e-300, maxComponent(abs(normal)))).as<float>());
    const int first = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    std::vector<Point> flat(corners.size());
    std::ranges::transform(corners, flat.begin(), [&](int corner) {
        const Vec3 point = isFinite(points[corner]) ? points[corner] : Vec3{};
        return Point{point[first], point[3 - axis - first]};
    });
    return flat;
}

/// A k-d tree of the reflex corners, which alone can lie in an ear. A range's node is its middle entry.
class ReflexTree {
public:
    ReflexTree(std::span<const Point> points, std::span<const uint32_t> corners)
        : points_(points), places_(points.size(), kNone) {
        for (const uint32_t corner : corners) nodes_.push_back({corner});
        build(0, nodes_.size());
    }

    void remove(uint32_t corner) {
        const uint32_t place = std::exchange(places_[corner], kNone);
        for (size_t begin = 0, end = place == kNone ? 0 : nodes_.size(); begin < end;) {
            const size_t middle = (begin + end) / 2;
            --nodes_[middle].count;
            if (place >= middle) begin = middle + 1;
            if (place <= middle) end = middle;
        }
    }

    bool anyIn(const std::array<Point, 3>& ear) const { return anyIn(ear, 0, nodes_.size()); }

private:
    struct Node {
        uint32_t corner;
        /// Of those that are left in its range.
        uint32_t count = 0;
        Point lo{}, hi{};
    };

    void build(size_t begin, size_t end) {
        if (begin == end) return;
        const std::span<Node> range(&nodes_[begin], end - begin);
        Point lo = points_[range.front().corner];
        Point hi = lo;
        for (const Node& node : range) {
            const Point point = points_[node.corner];
            lo = {min(lo[0], point[0]), min(lo[1], point[1])};
            hi = {max(hi[0], point[0]), max(hi[1], point[1])};
        }
        const size_t middle = (begin + end) / 2;
        const size_t axis = hi[1] - lo[1] > hi[0] - lo[0] ? 1 : 0;
        std::ranges::nth_element(range, range.begin() + (middle - begin), {},
                                 [&](const Node& node) { return points_[node.corner][axis]; });
        nodes_[middle] = {nodes_[middle].corner, static_cast<uint32_t>(range.size()), lo, hi};
        places_[nodes_[middle].corner] = static_cast<uint32_t>(middle);
        build(begin, middle);
        build(middle + 1, end);
    }

    static bool overlaps(const std::array<Point, 3>& ear, Point lo, Point hi) {
        for (size_t axis = 0; axis < 2; ++axis) {
            const auto [least, most] = std::minmax({ear[0][axis], ear[1][axis], ear[2][axis]});
            if (least > hi[axis] || most < lo[axis]) return false;
        }
        for (size_t edge = 0; edge < 3; ++edge) {
            const Point a = ear[edge];
            const Point b = ear[(edge + 1) % 3];
            if (turn(a, b, {b[1] > a[1] ? lo[0] : hi[0], b[0] > a[0] ? hi[1] : lo[1]}) < 0) return false;
        }
        return true;
    }

    bool anyIn(const std::array<Point, 3>& ear, size_t begin, size_t end) const {
        if (begin == end) return false;
        const size_t middle = (begin + end) / 2;
        const Node& node = nodes_[middle];
        if (node.count == 0 || !overlaps(ear, node.lo, node.hi)) return false;
        const Point point = points_[node.corner];
        // The bridge to a hole visits the same place twice.
        const bool intrudes =
            places_[node.corner] != kNone && std::ranges::count(ear, point) == 0 && overlaps(ear, point, point);
        return intrudes || anyIn(ear, begin, middle) || anyIn(ear, middle + 1, end);
    }

    std::span<const Point> points_;
    std::vector<Node> nodes_;
    /// By corner.
    std::vector<uint32_t> places_;
};

}  // namespace

bool isFan(std::span<const Vec3> points, std::span<const int> corners) {
    const size_t size = corners.size();
    if (size == 3) return true;
    const Vec3d normal = polygonNormal(points, corners);
    const auto at = [&](size_t i) { return points[corners[i % size]].as<double>(); };
    const auto isReflex = [&](size_t i) { return dot(cross(at(i) - at(i + size - 1), at(i + 1) - at(i)), normal) < 0; };
    if (size == 4) return !(isReflex(1) || isReflex(3)) || isReflex(0) || isReflex(2);
    for (size_t i = 0; i < size; ++i) {
        if (isReflex(i) || at(i) == at(i + 1)) return false;
    }
    return true;
}

// Cutting an ear changes only whether its neighbours are ears, and the shortest cut first keeps each search local.
std::vector<Triangle> clipEars(std::span<const Vec3> points, std::span<const int> corners) {
    const std::vector<Point> flat = projected(points, corners);
    const auto size = static_cast<uint32_t>(flat.size());
    std::vector<uint32_t> previous(size);
    std::vector<uint32_t> next(size);
    std::vector<uint32_t> reflex;
    const auto turnAt = [&](uint32_t i) { return turn(flat[previous[i]], flat[i], flat[next[i]]); };
    for (uint32_t i = 0; i < size; ++i) {
        previous[i] = (i + size - 1) % size;
        next[i] = (i + 1) % size;
        if (turnAt(i) <= 0) reflex.push_back(i);
    }
    ReflexTree tree(flat, reflex);

    // The length of the cut, the corner, and its neighbours at the time.
    using Candidate = std::tuple<double, uint32_t, uint32_t, uint32_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;
    const auto propose = [&](uint32_t i) {
        const Point a = flat[previous[i]];
        const Point b = flat[next[i]];
        if (turnAt(i) > 0) tree.remove(i);
        if (a == flat[i] || b == flat[i] || a == b) {
            candidates.emplace(-1, i, previous[i], next[i]);
        } else if (turnAt(i) > 0) {
            candidates.emplace(square(b[0] - a[0]) + square(b[1] - a[1]), i, previous[i], next[i]);
        }
    };

    std::vector<Triangle> triangles;
    uint32_t anyLeft = 0;
    const auto cut = [&](uint32_t i) {
        triangles.push_back({previous[i], i, next[i]});
        tree.remove(i);
        anyLeft = next[previous[i]] = next[i];
        previous[anyLeft] = previous[i];
        next[i] = kNone;
        propose(anyLeft);
        propose(previous[anyLeft]);
    };
    // Outlines that touch themselves may need every corner to be tried again, which is allowed a few times over.
    size_t triesLeft = size_t{8} * size + 4096;
    for (size_t cutAtLastTry = kNone; triangles.size() + 2 < size;) {
        const size_t left = size - triangles.size();
        if (!candidates.empty()) {
            const auto [length, i, before, after] = candidates.top();
            candidates.pop();
            if (next[i] == after && previous[i] == before &&
                (length < 0 || !tree.anyIn({flat[before], flat[i], flat[after]})))
                cut(i);
        } else if (std::exchange(cutAtLastTry, triangles.size()) != triangles.size() && triesLeft >= left) {
            triesLeft -= left;
            for (size_t step = 0; step < left; ++step, anyLeft = next[anyLeft]) propose(anyLeft);
        } else {
            cut(anyLeft);
        }
    }
    return triangles;
}

}  // namespace rayloom::usd
