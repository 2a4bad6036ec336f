#pragma once

#include "rayloom/sensor/camera.h"

namespace rayloom {

/// Cameras that differ in their poses and worlds alone. Both arrays are in device memory.
struct ViewBatch {
    uint32_t count = 1;
    /// If null, the camera's own.
    const Affine* poses = nullptr;
    /// Null if the scene has no worlds.
    const uint32_t* worlds = nullptr;

    bool operator==(const ViewBatch&) const = default;
};

/// Pictures of one size, whose pixels are numbered one picture after another.
struct Views {
    /// A warp's rays stay closest together in 8 by 4 pixels, and a block's in four of those.
    static constexpr uint32_t kTileWidth = 16, kTileHeight = 8;

    Camera camera;
    uint32_t width = 0, height = 0;
    ViewBatch batch;

    struct Pixel {
        uint32_t view, x, y;
    };

    RAYLOOM_HD uint32_t pixelsEach() const { return width * height; }
    RAYLOOM_HD uint32_t pixelCount() const { return batch.count * pixelsEach(); }
    RAYLOOM_HD Pixel pixel(uint32_t index) const {
        return {index / pixelsEach(), index % width, index % pixelsEach() / width};
    }
    RAYLOOM_HD uint32_t indexOf(Pixel pixel) const { return (pixel.view * height + pixel.y) * width + pixel.x; }

    /// Whole tiles have some pixels that lie outside.
    size_t tiledCount() const {
        return size_t{batch.count} * divideUp(width, kTileWidth) * divideUp(height, kTileHeight) * kTileWidth *
               kTileHeight;
    }
    RAYLOOM_HD Pixel tiled(uint32_t index) const {
        const uint32_t tile = index / (kTileWidth * kTileHeight);
        const uint32_t row = tile / divideUp(width, kTileWidth);
        const uint32_t rows = divideUp(height, kTileHeight);
        return {row / rows, tile % divideUp(width, kTileWidth) * kTileWidth + (index & 7) + (index >> 2 & 8),
                row % rows * kTileHeight + (index >> 3 & 3) + (index >> 4 & 4)};
    }
    RAYLOOM_HD bool contains(Pixel pixel) const { return pixel.x < width && pixel.y < height; }

    RAYLOOM_HD Affine pose(uint32_t view) const { return batch.poses != nullptr ? batch.poses[view] : camera.toWorld; }
    RAYLOOM_HD uint32_t world(uint32_t view) const { return batch.worlds != nullptr ? batch.worlds[view] : 0; }

    /// The angle of a pixel or, for an orthographic camera, its width in the camera's space.
    RAYLOOM_HD float pixelSpread() const {
        return std::fabs(camera.windowMax.y - camera.windowMin.y) / static_cast<float>(height);
    }

    /// Of a point `within` the pixel.
    RAYLOOM_HD Vec2 position(Pixel pixel, Vec2 within) const {
        return positionInPicture(pixel.x, pixel.y, within, width, height);
    }
    RAYLOOM_HD Ray ray(Pixel pixel, Vec2 within) const { return camera.ray(pose(pixel.view), position(pixel, within)); }
};

RAYLOOM_HD Vec2 pixelCenter() { return {0.5F, 0.5F}; }

}  // namespace rayloom
