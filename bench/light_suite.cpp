// Direct light from a moving camera: ReSTIR beside light picking alone, at equal time a frame.

#include "engine.h"
#include "suite.h"

namespace rayloom::bench {
namespace {

constexpr uint32_t kFrames = 60;
/// Errors are taken at every so many frames.
constexpr uint32_t kLookEvery = 6;
constexpr uint32_t kStillSamples = 32;

/// Forward by a thousandth of the distance to what is seen, and round by a quarter of a degree, each frame.
Camera cameraAt(const Camera& start, float distance, uint32_t frame) {
    const auto time = static_cast<float>(frame);
    Camera camera = start;
    camera.toWorld = start.toWorld * Affine::translating({0, 0, -time * distance / 1000}) *
                     Affine::rotating({0, 1, 0}, (time - kFrames / 2.0F) * kPi / 720);
    return camera;
}

struct Still {
    std::vector<Vec4> whole;
    /// Without the lights that the camera sees, whose edges are as noisy under any way of lighting.
    std::vector<Vec4> reflected;
};

/// Over all the frames that are looked at.
struct Score {
    double milliseconds = 0;
    double error = 0, wholeError = 0;
    double light = 0, referenceLight = 0;

    void add(const Still& frame, const Still& reference, size_t looks) {
        const double share = 1 / static_cast<double>(looks * frame.whole.size());
        const auto relative = [&](Vec4 value, Vec4 right) {
            return share * average(square(value - right).xyz() / (square(right).xyz() + Vec3::all(0.01F)));
        };
        for (size_t i = 0; i < frame.whole.size(); ++i) {
            error += relative(frame.reflected[i], reference.reflected[i]);
            wholeError += relative(frame.whole[i], reference.whole[i]);
            light += average(frame.reflected[i].xyz());
            referenceLight += average(reference.reflected[i].xyz());
        }
    }
};

/// Renders the frames of the camera's move, each with a new seed.
class Shot {
public:
    Shot(const Subject& subject, const RenderSettings& settings)
        : subject_(&subject), renderer_(*subject.scene), lightsAlone_(*subject.scene) {
        renderer_.setView(subject.camera, settings);
        std::vector<float> depths;
        std::ranges::copy_if(renderer_.read<float>(Aov::Depth), std::back_inserter(depths),
                             [](float depth) { return depth < kInfinity; });
        distance_ = depths.empty() ? 0 : middleOf(depths);
    }

    /// Returns the milliseconds.
    double render(uint32_t frame, RenderSettings settings, uint32_t samples) {
        settings.seed = settings_.seed + 1;
        settings_ = settings;
        camera_ = cameraAt(subject_->camera, distance_, frame);
        return timeFrame(*subject_->scene, renderer_, camera_, settings_, samples);
    }

    std::span<const Vec4> picture() { return renderer_.read<Vec4>(Aov::Color); }

    /// Once for each `render`.
    Still read() {
        RenderSettings unlit = settings_;
        unlit.bounces = 0;
        lightsAlone_.setView(camera_, unlit);
        lightsAlone_.renderTo(renderer_.sampleCount());
        const std::span<const Vec4> whole = picture();
        Still frame{{whole.begin(), whole.end()}};
        std::ranges::transform(whole, lightsAlone_.read<Vec4>(Aov::Color), std::back_inserter(frame.reflected),
                               std::minus<>());
        return frame;
    }

private:
    const Subject* subject_;
    FrameRenderer renderer_, lightsAlone_;
    float distance_ = 0;
    Camera camera_;
    RenderSettings settings_;
};

class LightSuite final : public Suite {
public:
    LightSuite(Figures& figures, Pictures pictures) : figures_(&figures), pictures_(std::move(pictures)) {}

    void measure(const Subject& subject) override {
        SceneStore& scene = *subject.scene;
        RenderSettings settings = pictures_.settings(1);
        Shot shot(subject, settings);
        std::map<uint32_t, Still> references;
        for (uint32_t frame = kLookEvery; frame <= kFrames; frame += kLookEvery) {
            shot.render(frame, settings, pictures_.referenceSamples);
            references[frame] = shot.read();
        }
        pictures_.keep(subject, "reference", references[kFrames].whole);
        fmt::print("\n{}: {} lights, {} emissive triangles, on {}\n{:<14}{:>8}{:>8}{:>8}{:>26}{:>26}\n", subject.name,
                   scene.lights().count(), scene.lights().emissiveTriangleCount(), scene.device().info().name, "",
                   "samples", "ms", "mean", "rel. MSE, ReSTIR's lead", "with the lights in view");

        Score restir;
        // Samples come whole, so the lead takes the error to fall in proportion to the time.
        const auto report = [&](const std::string& engine, uint32_t samples, const Score& score) {
            pictures_.keep(subject, engine, shot.picture());
            figures_->push_back({subject.name, "frame", engine, score.milliseconds, "ms"});
            figures_->push_back({subject.name, "error", engine, score.error, "relative MSE"});
            figures_->push_back({subject.name, "error-whole", engine, score.wholeError, "relative MSE"});
            const double longer = score.milliseconds / restir.milliseconds;
            fmt::print("{:<14}{:>8}{:>8.2f}{:>8.4f}{:>17.4g}{:>8.1f}x{:>17.4g}{:>8.1f}x\n", engine, samples,
                       score.milliseconds, score.light / score.referenceLight, score.error,
                       longer * score.error / restir.error, score.wholeError,
                       longer * score.wholeError / restir.wholeError);
        };

        settings.mode = RenderMode::Restir;
        std::vector<double> times;
        for (uint32_t frame = 1; frame <= kFrames; ++frame) {
            times.push_back(shot.render(frame, settings, 1));
            if (references.contains(frame)) restir.add(shot.read(), references[frame], references.size());
        }
        restir.milliseconds = middleOf(times);
        report("restir", 1, restir);

        settings.mode = RenderMode::Path;
        for (const auto& [name, picking] :
             {std::pair("tree", LightPicking::Tree), {"uniform", LightPicking::Uniform}}) {
            settings.picking = picking;
            Score score;
            uint32_t samples = 0;
            while (score.milliseconds < restir.milliseconds) {
                ++samples;
                score.milliseconds = median([&] { return shot.render(kLookEvery, settings, samples); });
            }
            for (const auto& [frame, reference] : references) {
                shot.render(frame, settings, samples);
                score.add(shot.read(), reference, references.size());
            }
            report(name, samples, score);
        }

        settings.picking = LightPicking::Tree;
        const auto still = [&](RenderMode mode) {
            settings.mode = mode;
            Score score{.milliseconds = shot.render(kFrames, settings, kStillSamples)};
            score.add(shot.read(), references[kFrames], 1);
            return score;
        };
        report("restir-still", kStillSamples, restir = still(RenderMode::Restir));
        report("tree-still", kStillSamples, still(RenderMode::Path));
    }

private:
    Figures* figures_;
    Pictures pictures_;
};

}  // namespace

std::unique_ptr<Suite> makeLightSuite(Figures& figures, const Pictures& pictures) {
    return std::make_unique<LightSuite>(figures, pictures);
}

}  // namespace rayloom::bench
