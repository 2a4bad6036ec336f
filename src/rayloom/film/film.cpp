#include "rayloom/film/film.h"

#include "rayloom/device/launch.h"
#include "rayloom/film/film_kernels.h"

namespace rayloom {

void Film::clear(uint32_t pixelCount) {
    pixelCount_ = pixelCount;
    samples_ = nextPixel_ = 0;
    inWave_ = false;
    pixels_ = {};
    stats_.fill(0);
    noise_ = {};
    centerHits_ = {};
}

void Film::setPreviousFrame(const Camera& camera, Positions positions) {
    previousCamera_ = camera;
    previousPositions_ = std::move(positions);
}

Wave Film::beginWave(uint32_t firstSample, const WaveLimits& limits) {
    if (pixels_.size() == 0) pixels_ = Buffer<PixelSum>::filled(*device_, pixelCount_, 0);
    inWave_ = true;
    return {.firstPixel = nextPixel_,
            .pixelCount = min(limits.paths, limits.span - nextPixel_ % limits.span),
            .firstSample = firstSample + samples_,
            .sampleCount = clamp(limits.paths / limits.span, 1U, limits.samples)};
}

void Film::accumulate(const Wave& wave, const Vec4* pathSums, std::span<const RayCounter> rays) const {
    launch(*device_, "render/accumulate", wave.pixelCount,
           AccumulateWave{wave, pathSums, rays, pixels_.data(), stats_.data()});
}

void Film::endWave(const Wave& wave) {
    inWave_ = false;
    nextPixel_ = (nextPixel_ + wave.pixelCount) % pixelCount_;
    if (isEven()) samples_ += wave.sampleCount;
}

const Hit* Film::centerHits(const std::function<void(Hit*)>& find) {
    if (centerHits_.size() == 0) {
        Buffer<Hit> hits(*device_, pixelCount_);
        find(hits.data());
        centerHits_ = std::move(hits);
    }
    return centerHits_.data();
}

void Film::resolveColor(float exposure, const ColorOutput& out) const {
    if (pixels_.size() == 0)
        return device_->fill(out.words, 0, size_t{pixelCount_} * channelCount(out.aov) * sizeof(uint32_t));
    launch(*device_, "render/outputs", pixelCount_, ResolveColor{pixels_.data(), exposure, out});
}

void Film::resolveFeature(Aov aov, const FlatScene& scene, const Views& views, const Hit* centerHits,
                          uint32_t* words) const {
    launch(*device_, "render/outputs", pixelCount_,
           ResolveFeature{.shared = scene,
                          .views = views,
                          .hits = centerHits,
                          .previousGeometry = previousPositions_.view(),
                          .previousCamera = previousCamera_.value_or(views.camera),
                          .aov = aov,
                          .channels = channelCount(aov),
                          .background = holdsIds(aov) ? kNone : floatBits(passOf(aov).background),
                          .out = words});
}

}  // namespace rayloom
