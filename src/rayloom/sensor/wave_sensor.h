#pragma once

#include "rayloom/sensor/views.h"
#include "rayloom/sensor/wave.h"

namespace rayloom {

/// Turns each path of a wave into its random numbers and its camera ray.
struct WaveSensor {
    Views views;
    Wave wave;
    uint32_t seed;

    /// The numbers depend on the pixel, the sample and the depth alone, not on how paths are scheduled.
    RAYLOOM_HD Sampler samplerFor(uint32_t path, uint32_t depth) const {
        return {hash(hash(seed, pixelInView(path)), depth), wave.sampleOf(path)};
    }

    RAYLOOM_HD Ray cameraRay(uint32_t path) const {
        const Camera& camera = views.camera;
        Sampler sampler = samplerFor(path, kNone);
        const Vec2 position = positionInPicture(pixelInView(path), sampler.next(), views.width, views.height);
        return camera.ray(views.pose(wave.pixelOf(path) / views.pixelsEach()), position,
                          camera.lensRadius > 0 ? sampleDisk(sampler.next()) : Vec2{});
    }

    /// Of a ray cone (Akenine-Moller et al. 2019) at `t`. It opens by the angle of a pixel, and further by that of the
    /// lobe which scattered it with density `pdf`. It is kept narrow: the samples do the filtering, and mip levels are
    /// there to save memory traffic.
    RAYLOOM_HD float coneWidthAt(float t, uint32_t depth = 0, float startWidth = 0, float pdf = kInfinity) const {
        constexpr float kNarrowing = 0.5F;
        constexpr float kMostSpread = 0.02F;
        const Camera& camera = views.camera;
        const float pixel = kNarrowing * views.pixelSpread();
        if (camera.orthographic && depth == 0) return pixel * length(camera.toWorld.column(1));
        return startWidth + t * ((camera.orthographic ? 0 : pixel) + kMostSpread * inverseSqrt(max(1.0F, pdf)));
    }

    RAYLOOM_HD uint32_t pixelInView(uint32_t path) const {
        return views.batch.poses != nullptr ? wave.pixelOf(path) % views.pixelsEach() : wave.pixelOf(path);
    }
};

}  // namespace rayloom
