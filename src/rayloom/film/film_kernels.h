// The film's kernels.
#pragma once

#include "rayloom/film/color_output.h"
#include "rayloom/film/sums.h"
#include "rayloom/sensor/views.h"
#include "rayloom/sensor/wave.h"
#include "rayloom/shading/surface_point.h"

namespace rayloom {

struct AccumulateWave {
    Wave wave;
    const Vec4* pathSums;
    std::span<const RayCounter> rayCounters;
    PixelSum* pixels;
    RenderStats* stats;

    RAYLOOM_HD void operator()(uint32_t i) const {
        if (i == 0) {
            for (const RayCounter& counter : rayCounters)
                atomic::add(stats->rays, uint64_t{counter.get().extension} + counter.get().shadow);
        }
        PixelSum sum = pixels[wave.firstPixel + i];
        for (uint32_t sample = 0; sample < wave.sampleCount; ++sample) {
            const Vec4 path = pathSums[size_t{i} * wave.sampleCount + sample];
            // One overflow would spoil the pixel for good.
            if (isFinite(path.xyz())) {
                sum.color += path.xyz().as<double>();
            } else {
                atomic::add(stats->spoiledSamples, 1);
            }
            sum.covered += path.w > 0 ? 1 : 0;
        }
        sum.samples += wave.sampleCount;
        pixels[wave.firstPixel + i] = sum;
    }
};

struct ResolveColor {
    const PixelSum* pixels;
    float exposure;
    ColorOutput out;

    RAYLOOM_HD void operator()(uint32_t pixel) const {
        const PixelSum sum = pixels[pixel];
        const double samples = max(1U, sum.samples);
        out.write(pixel,
                  Vec4::from((sum.color / samples).as<float>() * exposure, static_cast<float>(sum.covered / samples)));
    }
};

/// Any output but colour, from the hits at the pixels' centres.
struct ResolveFeature {
    FlatScene shared;
    Views views;
    const Hit* hits;
    GeometryView previousGeometry;
    Camera previousCamera;
    Aov aov;
    uint32_t channels;
    /// Where nothing is hit.
    uint32_t background;
    uint32_t* out;

    RAYLOOM_HD void operator()(uint32_t pixel) const {
        const Hit hit = hits[pixel];
        const Words words = hit.found() ? valueAt(pixel, hit) : Words::all(background);
        for (uint32_t channel = 0; channel < channels; ++channel)
            out[size_t{pixel} * channels + channel] = words[static_cast<int>(channel)];
    }

    using Words = Vector3<uint32_t>;

    RAYLOOM_HD Words valueAt(uint32_t pixel, const Hit& hit) const {
        const auto floats = [](Vec3 v) { return Words{floatBits(v.x), floatBits(v.y), floatBits(v.z)}; };
        if (aov == Aov::Object) return Words::all(indexOf(hit.object));
        const Views::Pixel place = views.pixel(pixel);
        if (aov == Aov::Depth)
            return floats({views.camera.depth(views.pose(place.view), views.ray(place, pixelCenter()), hit.t), 0, 0});
        const FlatScene scene = shared.inWorld(views.world(place.view));
        const SurfacePoint point(scene, hit);
        const MeshPoint& onMesh = point.onMesh();
        switch (aov) {
        case Aov::Color:
        case Aov::ColorBytes:
        case Aov::Depth:
        case Aov::Object: break;
        case Aov::Normal: return floats(point.shadingNormal());
        case Aov::Albedo: return floats(point.albedo());
        case Aov::Motion: {
            const Vec2 moved = views.camera.project(point.shape().position) -
                               previousCamera.project(onMesh.shapeIn(previousGeometry, hit.object).position);
            return floats({moved.x * static_cast<float>(views.width), moved.y * static_cast<float>(views.height), 0});
        }
        case Aov::Prim: return Words::all(onMesh.binding().prim);
        case Aov::Material: return Words::all(indexOf(onMesh.materialId()));
        case Aov::Instance: return Words::all(onMesh.binding().firstInstance + onMesh.object().instance);
        case Aov::Face: return Words::all(onMesh.source().face);
        }
        return {};
    }
};

}  // namespace rayloom
