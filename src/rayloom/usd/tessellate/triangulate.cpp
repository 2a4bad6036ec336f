#include "rayloom/usd/tessellate/polygons.h"

namespace rayloom::usd {
namespace {

/// Cuts one polygon into triangles, which it gives as positions among the polygon's corners.
class EarClipper {
public:
    EarClipper(std::span<const Vec3> points, std::span<const int> corners)
        : points_(points), corners_(corners), normal_(polygonNormal(points, corners)) {}

    template <class Emit> void run(const Emit& emit) {
        const auto size = static_cast<uint32_t>(corners_.size());
        const auto isReflex = [&](uint32_t i) { return turn((i + size - 1) % size, i, (i + 1) % size) < 0; };
        // A quad splits along 0-2 unless it must not, so that a mesh keeps its triangles as it deforms.
        if (size == 4 && (isReflex(1) || isReflex(3)) && !isReflex(0) && !isReflex(2))
            return emit({1, 2, 3}), emit({1, 3, 0});
        for (uint32_t i = 0; size > 4 && i < size; ++i) {
            if (isReflex(i)) reflex_.push_back(i);
        }
        if (reflex_.empty()) {
            for (uint32_t i = 2; i < size; ++i) emit({0, i - 1, i});
            return;
        }

        sortReflexCorners();
        std::vector<uint32_t> next(size);
        for (uint32_t i = 0; i < size; ++i) next[i] = (i + 1) % size;
        uint32_t before = 0;
        for (uint32_t left = size, refused = 0; left > 2;) {
            const Triangle ear{before, next[before], next[next[before]]};
            // A polygon that crosses itself can run out of ears. From then on, any corner will do.
            if (refused < left && !isEar(ear)) {
                ++refused;
                before = ear.y;
                continue;
            }
            emit(ear);
            isCut_[ear.y] = true;
            next[before] = ear.z;
            before = ear.z;
            refused = refused < left ? 0 : refused;
            --left;
        }
    }

private:
    Vec3d at(uint32_t corner) const { return points_[corners_[corner]].as<double>(); }
    double turn(uint32_t a, uint32_t b, uint32_t c) const { return dot(cross(at(b) - at(a), at(c) - at(b)), normal_); }

    /// Along the polygon's longest side, so that an ear need only be tried against those within its own reach.
    void sortReflexCorners() {
        Box box = Box::empty();
        for (const int point : corners_) box.grow(points_[point]);
        axis_ = largestAxis(box.extent());
        std::ranges::sort(reflex_, {}, [&](uint32_t corner) { return along(corner); });
        isCut_.resize(corners_.size());
    }

    float along(uint32_t corner) const { return points_[corners_[corner]][axis_]; }

    bool isEar(Triangle ear) const {
        const auto intrudes = [&](uint32_t i) {
            // The bridge to a hole visits the same place twice.
            if (isCut_[i] || at(i) == at(ear.x) || at(i) == at(ear.y) || at(i) == at(ear.z)) return false;
            return turn(ear.x, ear.y, i) >= 0 && turn(ear.y, ear.z, i) >= 0 && turn(ear.z, ear.x, i) >= 0;
        };
        if (!(turn(ear.x, ear.y, ear.z) > 0)) return false;
        const auto [least, most] = std::minmax({along(ear.x), along(ear.y), along(ear.z)});
        const auto place = [&](uint32_t corner) { return along(corner); };
        return std::none_of(std::ranges::lower_bound(reflex_, least, {}, place),
                            std::ranges::upper_bound(reflex_, most, {}, place), intrudes);
    }

    std::span<const Vec3> points_;
    std::span<const int> corners_;
    Vec3d normal_;
    std::vector<uint32_t> reflex_;
    std::vector<bool> isCut_;
    int axis_ = 0;
};

/// `corners` has each triangle's places among the polygons' corners.
Attribute toAttribute(Primvar primvar, const Mesh& mesh, std::span<const Triangle> corners) {
    switch (primvar.interpolation) {
    case HdInterpolationUniform:
        return primvar.gather(Interpolation::Triangle, mesh.triangles.size(),
                              [&](size_t i) { return mesh.sources.empty() ? i : mesh.sources[i].face; });
    case HdInterpolationFaceVarying:
        return primvar.gather(Interpolation::Corner, 3 * corners.size(), [&](size_t i) {
            return std::as_const(primvar.indices)[corners[i / 3][static_cast<int>(i % 3)]];
        });
    case HdInterpolationVarying:
    case HdInterpolationVertex:
        return {primvar.name, Interpolation::Point, primvar.components, std::move(primvar.values)};
    default: return primvar.gather(Interpolation::Constant, 1, [](size_t) { return 0; });
    }
}

}  // namespace

Vec3d polygonNormal(std::span<const Vec3> points, std::span<const int> corners) {
    Vec3d sum{};
    const auto offset = [&](size_t corner) {
        return points[corners[corner]].as<double>() - points[corners[0]].as<double>();
    };
    for (size_t i = 2; i < corners.size(); ++i) sum += cross(offset(i - 1), offset(i));
    return isFinite(sum) ? sum : Vec3d{};
}

Mesh triangulate(Polygons polygons, bool reverse) {
    Mesh mesh{.points = std::move(polygons.points)};
    const HostVector<uint32_t> starts = polygons.starts();
    HostVector<uint32_t> firstTriangles(starts.size());
    bool oneForOne = true;
    for (uint32_t i = 0; i < polygons.sources.size(); ++i) {
        const TriangleSource source = polygons.sources[i];
        const uint32_t count = source.face == kNone ? 0 : max(starts[i + 1] - starts[i], 2U) - 2;
        oneForOne &= count == 0 || (count == 1 && source.face == firstTriangles[i] && source.subset == 0);
        firstTriangles[i + 1] = firstTriangles[i] + count;
    }
    mesh.triangles.resize(firstTriangles.back());
    mesh.sources.resize(oneForOne ? 0 : mesh.triangles.size());
    const bool needsPlaces =
        std::ranges::count(polygons.primvars, HdInterpolationFaceVarying, &Primvar::interpolation) > 0;
    HostVector<Triangle> places(needsPlaces ? mesh.triangles.size() : 0);

    forEachIndex(polygons.sources.size(), [&](size_t polygon) {
        const std::span<const int> corners = polygons.cornersOf(polygon, starts);
        uint32_t next = firstTriangles[polygon];
        const auto emit = [&](Triangle t) {
            if (reverse) std::swap(t.y, t.z);
            if (needsPlaces) places[next] = t + Triangle::all(starts[polygon]);
            if (!oneForOne) mesh.sources[next] = polygons.sources[polygon];
            mesh.triangles[next++] = Vector3<int>{corners[t.x], corners[t.y], corners[t.z]}.as<uint32_t>();
        };
        if (next == firstTriangles[polygon + 1]) return;
        corners.size() == 3 ? emit({0, 1, 2}) : EarClipper(mesh.points, corners).run(emit);
    });
    for (Primvar& primvar : polygons.primvars) mesh.attributes.push_back(toAttribute(std::move(primvar), mesh, places));
    return mesh;
}

}  // namespace rayloom::usd
