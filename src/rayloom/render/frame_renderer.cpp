#include "rayloom/render/frame_renderer.h"

#include "rayloom/device/launch.h"
#include "rayloom/render/path/path_integrator.h"
#include "rayloom/render/preview/preview_integrator.h"
#include "rayloom/render/raster/first_hits.h"
#include "rayloom/render/restir/restir_integrator.h"
#include "rayloom/shading/albedo_kernels.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom {
namespace {

/// With no bounce, there is no direct light to resample.
RenderMode integratorFor(const RenderSettings& settings) {
    return settings.mode == RenderMode::Restir && settings.bounces == 0 ? RenderMode::Path : settings.mode;
}

std::unique_ptr<Integrator> makeIntegrator(RenderMode mode) {
    switch (mode) {
    case RenderMode::Path: break;
    case RenderMode::Restir: return std::make_unique<RestirIntegrator>(PathIntegrator::traceIndirect);
    case RenderMode::Preview: return std::make_unique<PreviewIntegrator>();
    }
    return std::make_unique<PathIntegrator>();
}

}  // namespace

FrameRenderer::FrameRenderer(const SceneStore& scene)
    : albedoTable_(scene.device(), size_t{AlbedoTable::kSize} * AlbedoTable::kStride),
      frame_{.scene = &scene, .albedo = {albedoTable_.data()}},
      integrator_(makeIntegrator(integratorFor(frame_.settings))),
      film_(scene.device()) {
    launch(scene.device(), "render/tables", square(AlbedoTable::kSize), IntegrateAlbedo{frame_.albedo});
    launch(scene.device(), "render/tables", AlbedoTable::kSize, AverageAlbedo{frame_.albedo});
}

void FrameRenderer::setView(Camera camera, const RenderSettings& settings, const ViewBatch& batch) {
    // Black times infinity would be NaN.
    camera.exposure = clamp(camera.exposure, 0.0F, ColorOutput::kBrightest);
    settings.validate(batch.count);
    const bool single = batch == ViewBatch{};
    if (!single && settings.mode == RenderMode::Restir)
        throw BadArgument("the mode 'restir' takes one camera, and no worlds");
    if (single && frame_.views.batch == batch && camera == camera_ && settings == frame_.settings) return;
    if (integratorFor(settings) != integratorFor(frame_.settings))
        integrator_ = makeIntegrator(integratorFor(settings));
    frame_.views = {camera, settings.width, settings.height, batch};
    frame_.settings = settings;
    camera_ = camera;
    restart();
}

void FrameRenderer::endFrame() {
    film_.setPreviousFrame(frame_.views.camera, frame_.scene->geometry().copyPositions());
}

void FrameRenderer::restart() {
    sceneVersion_ = frame_.scene->version();
    frame_.views.camera.setPose(camera_.pose().relativeTo(frame_.scene->geometry().origin()));
    seconds_ = 0;
    film_.clear(pixelCount());
}

void FrameRenderer::restartIfStale() {
    if (pixelCount() == 0) throw Error("the renderer has no view yet");
    if (frame_.scene->version() == 0) throw Error("the scene has not been committed yet");
    if (isStale()) restart();
}

void FrameRenderer::addWave(uint32_t mostSamples) {
    integrator_->addWave(frame_, film_, mostSamples);
    ++waves_;
}

void FrameRenderer::renderTo(uint32_t samples, const std::function<void()>& beforeWave) {
    restartIfStale();
    while (!fixedSampleCount() && film_.sampleCount() < samples) {
        if (beforeWave) beforeWave();
        addWave(samples - film_.sampleCount());
    }
}

void FrameRenderer::advance(const StopRule& rule) {
    restartIfStale();
    Stopwatch watch;
    const uint32_t samples = film_.sampleCount();
    const uint32_t nextLook = film_.noise().nextLook();
    // Waves grow with the picture, so that the first ones, which an edit is likeliest to cut short, are brief.
    double most = samples == 0 ? 1 : max(samples, integrator_->waveCapacity(frame_.device()) / 4 / pixelCount());
    most = min(most, std::ceil(samplesNeeded(rule)) - samples);
    if (rule.seconds > 0 && seconds_ > 0) most = min(most, (rule.seconds / seconds_ - 1) * samples);
    if (rule.noise > 0) most = min<double>(most, nextLook - min(samples, nextLook));
    addWave(static_cast<uint32_t>(max(1.0, most)));
    if (rule.noise > 0 && film_.isEven() && film_.sampleCount() >= nextLook)
        film_.noise().look(read<Vec4>(Aov::Color), film_.sampleCount());
    frame_.device().synchronize();
    seconds_ += watch.lap() / 1000;
}

double FrameRenderer::samplesNeeded(const StopRule& rule) const {
    const std::optional<double> perSample = film_.noise().perSample();
    if (rule.noise <= 0 || !perSample) return rule.samples;
    return min<double>(rule.samples, square(*perSample / rule.noise));
}

std::optional<uint32_t> FrameRenderer::fixedSampleCount() const {
    return integrator_->fixedSampleCount(frame_.settings);
}

uint32_t FrameRenderer::sampleCount() const { return fixedSampleCount().value_or(isStale() ? 0 : film_.sampleCount()); }

double FrameRenderer::progress(const StopRule& rule) const {
    if (fixedSampleCount()) return 1;
    if (sampleCount() == 0) return 0;
    return min(1.0, max(sampleCount() / samplesNeeded(rule), rule.seconds > 0 ? seconds_ / rule.seconds : 0));
}

std::optional<double> FrameRenderer::noise() const {
    if (sampleCount() == 0 || !film_.noise().perSample()) return {};
    return *film_.noise().perSample() / std::sqrt(sampleCount());
}

void FrameRenderer::resolve(Aov aov, uint32_t* words) {
    restartIfStale();
    if (aov == Aov::Motion && frame_.views.batch != ViewBatch{})
        throw BadArgument("the output 'motion' takes one camera, and no worlds");
    if (holdsColor(aov)) return integrator_->writeColor(frame_, film_, {aov, words});
    film_.resolveFeature(aov, frame_.scene->flat(), frame_.views, centerHits(frame_, film_), words);
}

std::span<const std::byte> FrameRenderer::readBytes(Aov aov) {
    Device& device = frame_.device();
    const Buffer<uint32_t> words(device, size_t{pixelCount()} * channelCount(aov));
    resolve(aov, words.data());
    if (words.bytes() > lastRead_.size()) lastRead_ = HostBytes(words.bytes());
    device.copy(lastRead_.data(), words.data(), words.bytes());
    return {lastRead_.data(), words.bytes()};
}

}  // namespace rayloom
