// What is kept for each pixel, and the outputs that are made from it.
#pragma once

#include "rayloom/render/color_output.h"
#include "rayloom/render/path.h"
#include "rayloom/render/pixel_sum.h"
#include "rayloom/render/views.h"

namespace rayloom {

struct AccumulateWave {
    Wave wave;
    const Vec4* pathSums;
    std::span<const uint32_t> rayCounts;
    PixelSum* pixels;
    RenderStats* tally;

    RAYLOOM_HD void operator()(uint32_t i) const {
        if (i == 0) {
            for (const uint32_t rays : rayCounts) atomic::add(tally->rays, uint64_t{rays});
        }
        PixelSum sum = pixels[wave.firstPixel + i];
        for (uint32_t sample = 0; sample < wave.sampleCount; ++sample) {
            const Vec4 path = pathSums[size_t{i} * wave.sampleCount + sample];
            // One overflow would spoil the pixel for good.
            if (isFinite(path.xyz())) {
                sum.color += path.xyz().as<double>();
            } else {
                atomic::add(tally->spoiledSamples, 1);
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
    uint32_t* out;

    RAYLOOM_HD void operator()(uint32_t pixel) const {
        const Hit hit = hits[pixel];
        const uint32_t channels = channelCount(aov);
        const uint32_t missed = aov == Aov::Depth ? floatBits(kInfinity) : 0;
        const Words words = hit.found() ? valueAt(pixel, hit) : Words::all(holdsIds(aov) ? kNone : missed);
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
        const Material& material = point.material();
        switch (aov) {
        case Aov::Color:
        case Aov::ColorBytes:
        case Aov::Depth:
        case Aov::Object: break;
        case Aov::Normal: return floats(point.shadingNormal(point.shape(), material, point.inputs(material).normal));
        case Aov::Albedo: return floats(point.inputs(material).diffuse);
        case Aov::Motion: {
            const Vec2 moved = views.camera.project(point.shape().position) -
                               previousCamera.project(point.shapeIn(previousGeometry, hit.object).position);
            return floats({moved.x * static_cast<float>(views.width), moved.y * static_cast<float>(views.height), 0});
        }
        case Aov::Prim: return Words::all(point.appearance().prim);
        case Aov::Material: return Words::all(indexOf(point.materialId()));
        case Aov::Instance: return Words::all(point.object().instance);
        case Aov::Face: return Words::all(point.source().face);
        }
        return {};
    }
};

}  // namespace rayloom
