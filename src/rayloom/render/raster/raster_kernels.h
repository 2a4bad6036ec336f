// The rasterizer. A draw is one object in one view. The triangles of the draws that survive culling are numbered by
// slots, in whole lane groups, and each pixel keeps the least of (depth, slot). One lane fills a small triangle. A
// large one is cut into tiles, and a group fills each.
#pragma once

#include "rayloom/bvh/instance_bounds.h"
#include "rayloom/device/lanes.h"
#include "rayloom/render/raster/raster_triangle.h"
#include "rayloom/render/tracing_kind.h"
#include "rayloom/sensor/views.h"

namespace rayloom {

struct LargeTriangle {
    /// Of the tiles of all large triangles.
    uint64_t firstTile;
    uint32_t slot, draw;
};

/// What the kernels share.
struct Raster {
    static constexpr int kTileBits = 35;
    static constexpr size_t kMostSlots = (size_t{1} << (64 - kTileBits)) - 1;
    static constexpr int32_t kTileSide = 16;
    /// In a depth's last place. Between surfaces this close, rounding decides, so a ray settles it as in any other
    /// mode.
    static constexpr uint32_t kTie = 32;

    FlatScene scene;
    Views views;
    uint32_t objects;
    Projection* projections;
    /// By draw. The last entry only marks the end.
    std::span<uint32_t> firstGroups;
    uint64_t* nearest;
    /// By pixel: the least depth that has lost by no more than `kTie`.
    uint32_t* runnersUp;
    std::span<LargeTriangle> large;
    /// How many triangles have asked for a place in `large`, and below that how many tiles they have.
    uint64_t* largeTotals;

    /// A slot's triangle, with what it takes to fill its pixels.
    struct Drawn {
        RasterTriangle shape;
        uint32_t slot, draw;
        uint32_t firstPixel;
        uint32_t cutsOut;
    };

    RAYLOOM_HD uint32_t drawOf(uint32_t slot) const {
        return findInterval(static_cast<uint32_t>(firstGroups.size()) - 1, slot / kLanes,
                            [&](uint32_t draw) { return firstGroups[draw]; });
    }
    RAYLOOM_HD FlatScene sceneOf(uint32_t draw) const { return scene.inWorld(views.world(draw / objects)); }
    RAYLOOM_HD Hit hitOf(uint32_t slot, uint32_t draw, Vec3 weights = {}) const {
        return {0, {weights.y, weights.z}, ObjectId{draw % objects}, slot - firstGroups[draw] * kLanes};
    }

    /// One with a corner out of range lies wholly behind the camera.
    RAYLOOM_HD Drawn load(uint32_t slot, uint32_t draw) const {
        // All worlds have the same meshes and bindings.
        const MeshPoint point(scene, hitOf(slot, draw));
        const auto [a, b, c] = point.corners();
        const Projection projection = bvh::loadRecord(projections + draw);
        Drawn drawn{RasterTriangle::from(projection.apply(a), projection.apply(b), projection.apply(c)), slot, draw,
                    draw / objects * views.pixelsEach(), scene.filtersHits && point.binding().cutsOut ? 1U : 0U};
        if (!bvh::isInRange(a) || !bvh::isInRange(b) || !bvh::isInRange(c)) drawn.shape.depth = Vec3::all(-kInfinity);
        return drawn;
    }

    RAYLOOM_HD PixelRect boundsOf(const Drawn& drawn) const {
        return drawn.shape.bounds(views.camera.nearClip, views.camera.orthographic, views.width, views.height);
    }

    RAYLOOM_HD void fill(const Drawn& drawn, int32_t x, int32_t y) const {
        const Vec3 edges = drawn.shape.edges(static_cast<float>(x), static_cast<float>(y));
        if (!RasterTriangle::isInside(edges)) return;
        const Vec3 weights = edges * reciprocal(edges.x + edges.y + edges.z);
        const float depth = dot(weights, drawn.shape.depth);
        if (!(depth >= views.camera.nearClip && depth <= views.camera.farClip)) return;
        if (drawn.cutsOut != 0 && presenceAt(scene, hitOf(drawn.slot, drawn.draw, weights)) == 0) return;
        const uint32_t pixel = drawn.firstPixel + y * views.width + x;
        const uint32_t own = floatBits(std::fabs(depth - min(0.0F, views.camera.nearClip)));
        const uint32_t other = atomic::lower(nearest[pixel], uint64_t{own} << 32 | drawn.slot) >> 32;
        if (max(own, other) - min(own, other) <= kTie) atomic::lower(runnersUp[pixel], max(own, other));
    }
};

/// Gives each draw its projection and its number of groups, which is 0 outside the frustum.
struct CullObjects {
    Raster raster;
    Vec2 within;

    RAYLOOM_HD void operator()(uint32_t draw) const {
        raster.firstGroups[draw] = 0;
        if (draw == 0) *raster.largeTotals = 0;
        if (draw + 1 == raster.firstGroups.size()) return;
        const FlatScene scene = raster.sceneOf(draw);
        const uint32_t object = draw % raster.objects;
        const AffineD toCamera = raster.views.pose(draw / raster.objects).as<double>().inverse();
        if (!isInFrustum(bvh::boundsOf(scene.bvh.instances[object], scene.bvh.nodes), project(toCamera))) return;
        const ObjectRecord& record = scene.geometry.objects[object];
        raster.projections[draw] = project(toCamera * record.objectToWorld.as<double>());
        raster.firstGroups[draw] = divideUp(scene.geometry.triangleCounts[indexOf(record.mesh)], kLanes);
    }

    RAYLOOM_HD Projection project(const AffineD& toCamera) const {
        const Camera& camera = raster.views.camera;
        const AffineD::Row depth{-toCamera.rows[2].linear, -toCamera.rows[2].translation};
        const AffineD::Row w = camera.orthographic ? AffineD::Row{{}, 1} : depth;
        const auto sum = [&](const AffineD::Row& row, double scale, double ofW) {
            return Vec4::from((row.linear * scale + w.linear * ofW).as<float>(),
                              static_cast<float>(row.translation * scale + w.translation * ofW));
        };
        const double across = raster.views.width / (double{camera.windowMax.x} - camera.windowMin.x);
        const double down = raster.views.height / (double{camera.windowMin.y} - camera.windowMax.y);
        return {{sum(toCamera.rows[0], across, -camera.windowMin.x * across - within.x),
                 sum(toCamera.rows[1], down, -camera.windowMax.y * down - within.y), sum(w, 1, 0), sum(depth, 1, 0)}};
    }

    RAYLOOM_HD bool isInFrustum(const Box& box, const Projection& projection) const {
        const Views& views = raster.views;
        const auto& [x, y, w, depth] = projection.rows;
        const auto reaches = [&](Vec4 plane, float level) {
            const Vec3 size = abs(plane.xyz());
            const float rounding = (dot(size, box.magnitude()) + std::fabs(plane.w)) * 0x1p-20F;
            return dot(plane.xyz(), box.center()) + plane.w + dot(size, box.extent()) * 0.5F + rounding >= level;
        };
        return !box.isEmpty() && reaches(x + w, 0) && reaches(w * static_cast<float>(views.width) - x, 0) &&
               reaches(y + w, 0) && reaches(w * static_cast<float>(views.height) - y, 0) &&
               reaches(depth, views.camera.nearClip) && reaches(depth * -1, -views.camera.farClip);
    }
};

struct DrawTriangles {
    static constexpr BlockShape kBlockShape{128, 8};
    static constexpr int32_t kMostPixels = 16;

    Raster raster;
    /// A group takes this many runs of slots, for one search among the draws.
    uint32_t runs;

    RAYLOOM_HD void operator()(uint32_t first) const {
        const uint32_t begin = first / kLanes * runs;
        const uint32_t end = min(begin + runs, raster.firstGroups.back());
        for (uint32_t group = begin, draw = 0; group < end; ++group) {
            if (group == begin || group >= raster.firstGroups[draw + 1]) draw = raster.drawOf(group * kLanes);
            drawRun(group * kLanes, draw);
        }
    }

    RAYLOOM_HD void drawRun(uint32_t first, uint32_t draw) const {
        const GeometryView& geometry = raster.scene.geometry;
        const uint32_t end = raster.firstGroups[draw] * kLanes +
                             geometry.triangleCounts[indexOf(geometry.objects[draw % raster.objects].mesh)];
        lanes::forEachIn(lanesBelow(min(kLanes, end - first)), [&](uint32_t lane) {
            const Raster::Drawn drawn = raster.load(first + lane, draw);
            const PixelRect rect = raster.boundsOf(drawn);
            const int32_t pixels = rect.width() * rect.height();
            if (pixels > kMostPixels && putOff(drawn, rect)) return;
            // As one loop, so that lanes with rectangles of different shapes keep step.
            for (int32_t left = pixels, x = rect.left, y = rect.top; left > 0; --left) {
                raster.fill(drawn, x, y);
                y += x == rect.right ? 1 : 0;
                x = x == rect.right ? rect.left : x + 1;
            }
        });
    }

    /// Returns whether there was room.
    RAYLOOM_HD bool putOff(const Raster::Drawn& drawn, const PixelRect& rect) const {
        const uint64_t tiles = divideUp(rect.width(), Raster::kTileSide) * divideUp(rect.height(), Raster::kTileSide);
        const uint64_t before = atomic::add(*raster.largeTotals, uint64_t{1} << Raster::kTileBits | tiles);
        const uint64_t place = before >> Raster::kTileBits;
        if (place < raster.large.size())
            raster.large[place] = {before - (place << Raster::kTileBits), drawn.slot, drawn.draw};
        return place < raster.large.size();
    }
};

/// Each lane looks at one tile of a large triangle, and all together then fill those that are worth it.
struct DrawTiles {
    static constexpr BlockShape kBlockShape{64, 24};

    Raster raster;
    /// How many lanes are launched.
    uint32_t stride;

    struct Tile {
        Raster::Drawn drawn;
        PixelRect rect;
    };

    RAYLOOM_HD void operator()(uint32_t first) const {
        const uint64_t listed = *raster.largeTotals >> Raster::kTileBits;
        const uint64_t total = *raster.largeTotals - (listed << Raster::kTileBits);
        const auto count = static_cast<uint32_t>(min<uint64_t>(listed, raster.large.size()));
        // A triangle's tiles go to different groups, or those with a full-screen one would finish long after the rest.
        for (uint64_t base = first / kLanes; base < total; base += stride) {
            PerLane<Tile> tiles;
            uint32_t worthy = lanes::ballot([&](uint32_t lane) {
                const uint64_t number = base + lane * (stride / kLanes);
                return number < total && find(number, count, tiles[lane]);
            });
            for (; worthy != 0; worthy &= worthy - 1) fill(tiles.from(lowestBit(worthy)));
        }
    }

    RAYLOOM_HD bool find(uint64_t number, uint32_t count, Tile& tile) const {
        constexpr int32_t kSide = Raster::kTileSide;
        const LargeTriangle entry =
            raster.large[findInterval(count, number, [&](uint32_t i) { return raster.large[i].firstTile; })];
        tile.drawn = raster.load(entry.slot, entry.draw);
        const PixelRect whole = raster.boundsOf(tile.drawn);
        const int32_t columns = divideUp(whole.width(), kSide);
        // Past the last one that was listed, it is a tile of one that found no room.
        if (number - entry.firstTile >= static_cast<uint64_t>(columns) * divideUp(whole.height(), kSide)) return false;
        const auto own = static_cast<int32_t>(number - entry.firstTile);
        const int32_t left = whole.left + own % columns * kSide;
        const int32_t top = whole.top + own / columns * kSide;
        tile.rect = {left, top, min(whole.right, left + kSide - 1), min(whole.bottom, top + kSide - 1)};
        return tile.drawn.shape.mayTouch(tile.rect);
    }

    RAYLOOM_HD void fill(const Tile& tile) const {
        const int shift = highestBit(2 * tile.rect.width() - 1);
        const auto count = static_cast<uint32_t>(tile.rect.height() << shift);
        lanes::forEach([&](uint32_t lane) {
            for (uint32_t i = lane; i < count; i += kLanes) {
                const int32_t x = tile.rect.left + static_cast<int32_t>(i & lanesBelow(shift));
                if (x <= tile.rect.right) raster.fill(tile.drawn, x, tile.rect.top + static_cast<int32_t>(i >> shift));
            }
        });
    }
};

/// Gives each pixel the hit that its ray would have.
struct ResolveNearest {
    static constexpr BlockShape kBlockShape{128, 10};

    Raster raster;
    Vec2 within;
    Hit* hits;

    RAYLOOM_HD void operator()(uint32_t index) const {
        const Views& views = raster.views;
        const Views::Pixel pixel = views.pixel(index);
        const auto slot = static_cast<uint32_t>(raster.nearest[index]);
        const uint32_t depth = raster.nearest[index] >> 32;
        if (slot == kNone) {
            hits[index] = {};
        } else if (raster.runnersUp[index] - depth > Raster::kTie) {
            hits[index] = hitAt(pixel, slot, floatFromBits(depth));
        } else {
            hits[index] =
                firstSurface<Tracing::General>(raster.scene.inWorld(views.world(pixel.view)), views.ray(pixel, within));
        }
    }

    RAYLOOM_HD Hit hitAt(Views::Pixel pixel, uint32_t slot, float depth) const {
        const Views& views = raster.views;
        const uint32_t firstDraw = pixel.view * raster.objects;
        const uint32_t draw = firstDraw + findInterval(raster.objects, slot / kLanes,
                                                       [&](uint32_t i) { return raster.firstGroups[firstDraw + i]; });
        const Vec3 edges =
            raster.load(slot, draw).shape.edges(static_cast<float>(pixel.x), static_cast<float>(pixel.y));
        Hit hit = raster.hitOf(slot, draw, edges / (edges.x + edges.y + edges.z));
        const Vec2 window = views.camera.orthographic ? Vec2{} : views.camera.windowAt(views.position(pixel, within));
        hit.t = depth * length(views.pose(pixel.view).vector({window.x, window.y, -1}));
        return hit;
    }
};

}  // namespace rayloom
