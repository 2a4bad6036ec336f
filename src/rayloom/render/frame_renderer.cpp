#include "rayloom/render/frame_renderer.h"

#include "rayloom/device/launch.h"
#include "rayloom/render/film.h"
#include "rayloom/render/first_hits.h"
#include "rayloom/render/wavefront.h"
#include "rayloom/scene/world/world_scene.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom {

FrameRenderer::FrameRenderer(const SceneStore& scene)
    : scene_(&scene),
      device_(&scene.device()),
      albedoTable_(*device_, size_t{AlbedoTable::kSize} * AlbedoTable::kStride),
      tally_(Buffer<RenderStats>::filled(*device_, 1, 0)),
      preview_(scene) {
    launch(*device_, "render/tables", square(AlbedoTable::kSize), IntegrateAlbedo{{albedoTable_.data()}});
    launch(*device_, "render/tables", AlbedoTable::kSize, AverageAlbedo{{albedoTable_.data()}});
}

void FrameRenderer::setView(Camera camera, const RenderSettings& settings, const ViewBatch& batch) {
    // Black times infinity would be NaN.
    camera.exposure = clamp(camera.exposure, 0.0F, ColorOutput::kBrightest);
    settings.validate(batch.count);
    const bool single = batch == ViewBatch{};
    if (!single && settings.mode == RenderMode::Restir)
        throw BadArgument("the mode 'restir' takes one camera, and no worlds");
    if (single && views_.batch == batch && camera == camera_ && settings == settings_) return;
    const uint32_t count = settings.width * settings.height;
    const bool resamples = settings.mode == RenderMode::Restir && settings.bounces > 0;
    const bool keepsHistory = resamples && restir_ && settings.width == settings_.width && count == pixelCount();
    auto fresh = resamples && !keepsHistory ? std::make_unique<Restir>(*scene_, count) : nullptr;
    if (!keepsHistory) restir_ = std::move(fresh);
    views_ = {camera, settings.width, settings.height, batch};
    camera_ = camera;
    settings_ = settings;
    restart();
}

void FrameRenderer::endFrame() {
    previousPositions_ = scene_->geometry().copyPositions();
    previousCamera_ = views_.camera;
}

void FrameRenderer::restart() {
    sceneVersion_ = scene_->version();
    views_.camera.setPose(camera_.pose().relativeTo(scene_->geometry().origin()));
    samples_ = nextPixel_ = 0;
    seconds_ = 0;
    noise_ = {};
    pixels_ = {};
    tally_.fill(0);
    centerHits_ = {};
}

void FrameRenderer::restartIfStale() {
    if (pixelCount() == 0) throw Error("the renderer has no view yet");
    if (scene_->version() == 0) throw Error("the scene has not been committed yet");
    if (sceneVersion_ != scene_->version()) restart();
}

uint32_t FrameRenderer::waveCapacity() const {
    // A path takes 220 bytes, and twice that in ReSTIR, which finds a pixel's neighbours only within its wave. A GPU
    // needs millions to hide the ends of its launches.
    if (!device_->isCuda()) return restir_ ? 1U << 21 : cpu::coreCount() << 15;
    return static_cast<uint32_t>(min<size_t>(size_t{1} << 24, device_->info().memoryBytes / 4096));
}

void FrameRenderer::addSamples(uint32_t count) {
    restartIfStale();
    for (const uint32_t end = samples_ + count; !isPreview() && samples_ < end;) addWave(end - samples_);
}

void FrameRenderer::addWave(uint32_t mostSamples) {
    restartIfStale();
    if (pixels_.size() == 0) pixels_ = Buffer<PixelSum>::filled(*device_, pixelCount(), 0);
    // Each world has its own lights to sample, so a wave stays within one.
    const uint32_t* const worlds = views_.batch.worlds;
    const uint32_t reach = worlds != nullptr ? views_.pixelsEach() : pixelCount();
    const Wave wave{nextPixel_, min(waveCapacity(), reach - nextPixel_ % reach), settings_.firstSample + samples_,
                    restir_ ? 1 : clamp(waveCapacity() / reach, 1U, mostSamples)};
    std::optional<WorldScene> world;
    if (worlds != nullptr) world.emplace(*scene_, download(*device_, worlds + nextPixel_ / reach, 1).front());
    // A wave that throws may have added to some pixels only, so that the picture has to start over.
    sceneVersion_ = 0;
    traceWave(*device_,
              {world ? world->flat() : scene_->flat(),
               {albedoTable_.data()},
               views_.camera,
               settings_,
               wave,
               views_.batch.poses},
              restir_.get(), pixels_.data(), tally_.data());
    sceneVersion_ = scene_->version();
    ++waves_;
    nextPixel_ = (nextPixel_ + wave.pixelCount) % pixelCount();
    if (nextPixel_ != 0) return;
    samples_ += wave.sampleCount;
    if (restir_) restir_->endPass(views_.camera);
}

void FrameRenderer::advance(const StopRule& rule) {
    restartIfStale();
    Stopwatch watch;
    // Waves grow with the picture, so that the first ones, which an edit is likeliest to cut short, are brief.
    double most = samples_ == 0 ? 1 : max(samples_, waveCapacity() / 4 / pixelCount());
    most = min(most, std::ceil(samplesNeeded(rule)) - samples_);
    if (rule.seconds > 0 && seconds_ > 0) most = min(most, (rule.seconds / seconds_ - 1) * samples_);
    if (rule.noise > 0) most = min<double>(most, noise_.nextLook() - min(samples_, noise_.nextLook()));
    addWave(static_cast<uint32_t>(max(1.0, most)));
    if (rule.noise > 0 && nextPixel_ == 0 && samples_ >= noise_.nextLook())
        noise_.look(read<Vec4>(Aov::Color), samples_);
    device_->synchronize();
    seconds_ += watch.lap() / 1000;
}

double FrameRenderer::samplesNeeded(const StopRule& rule) const {
    if (rule.noise <= 0 || !noise_.perSample()) return rule.samples;
    return min<double>(rule.samples, square(*noise_.perSample() / rule.noise));
}

uint32_t FrameRenderer::sampleCount() const {
    if (isPreview()) return square(settings_.supersampling);
    return sceneVersion_ == scene_->version() ? samples_ : 0;
}

double FrameRenderer::progress(const StopRule& rule) const {
    if (isPreview()) return 1;
    if (sampleCount() == 0) return 0;
    return min(1.0, max(samples_ / samplesNeeded(rule), rule.seconds > 0 ? seconds_ / rule.seconds : 0));
}

std::optional<double> FrameRenderer::noise() const {
    if (sampleCount() == 0 || !noise_.perSample()) return {};
    return *noise_.perSample() / std::sqrt(samples_);
}

const Hit* FrameRenderer::centerHits() {
    if (centerHits_.size() == 0) {
        Buffer<Hit> hits(*device_, pixelCount());
        findFirstHits(*scene_, views_, pixelCenter(), isPreview() ? settings_.firstHit : FirstHit::Rays, hits.data());
        centerHits_ = std::move(hits);
    }
    return centerHits_.data();
}

void FrameRenderer::resolve(Aov aov, uint32_t* words) {
    restartIfStale();
    if (aov == Aov::Motion && views_.batch != ViewBatch{})
        throw BadArgument("the output 'motion' takes one camera, and no worlds");
    if (!holdsColor(aov)) {
        launch(*device_, "render/outputs", pixelCount(),
               ResolveFeature{scene_->flat(), views_, centerHits(), previousPositions_.view(),
                              previousCamera_.value_or(views_.camera), aov, words});
    } else if (isPreview()) {
        preview_.shade(views_, settings_, {albedoTable_.data()}, settings_.supersampling == 1 ? centerHits() : nullptr,
                       {aov, words});
    } else if (pixels_.size() == 0) {
        device_->fill(words, 0, size_t{pixelCount()} * channelCount(aov) * sizeof(uint32_t));
    } else {
        launch(*device_, "render/outputs", pixelCount(),
               ResolveColor{pixels_.data(), views_.camera.exposure, {aov, words}});
    }
}

std::span<const std::byte> FrameRenderer::readBytes(Aov aov) {
    Device& device = *device_;
    const Buffer<uint32_t> words(device, size_t{pixelCount()} * channelCount(aov));
    resolve(aov, words.data());
    if (words.bytes() > lastRead_.size()) lastRead_ = HostBytes(words.bytes());
    device.copy(lastRead_.data(), words.data(), words.bytes());
    return {lastRead_.data(), words.bytes()};
}

}  // namespace rayloom
