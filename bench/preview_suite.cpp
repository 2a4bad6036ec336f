// Preview frames, and their first hits by raster beside those by rays.
#include "engine.h"
#include "rayloom/render/raster/first_hits.h"
#include "suite.h"

namespace rayloom::bench {
namespace {

constexpr uint32_t kMovingObjects = 100;
constexpr size_t kMostRasterized = 400'000'000;

/// Of the pixels whose ids differ: how many there are, and how many of those lie on no edge.
std::pair<size_t, size_t> compare(std::span<const Hit> raster, std::span<const Hit> rays, uint32_t width) {
    const auto same = [](const Hit& a, const Hit& b) { return a.object == b.object && a.triangle == b.triangle; };
    std::pair<size_t, size_t> counts;
    for (size_t i = 0; i < rays.size(); ++i) {
        if (same(raster[i], rays[i])) continue;
        bool onEdge = false;
        for (const size_t other : {i - 1, i + 1, i - width, i + width})
            onEdge |= other < rays.size() && (!same(rays[other], rays[i]) || !same(raster[other], raster[i]));
        ++counts.first;
        if (!onEdge) ++counts.second;
    }
    return counts;
}

class PreviewSuite final : public Suite {
public:
    PreviewSuite(Figures& figures, Pictures pictures) : figures_(&figures), pictures_(std::move(pictures)) {}

    void measure(const Subject& subject) override {
        SceneStore& scene = *subject.scene;
        Device& device = scene.device();
        fmt::print("\n{}, on {}\n", subject.name, device.info().name);
        RenderSettings settings = pictures_.settings(0);
        settings.mode = RenderMode::Preview;
        measureFirstHits(subject, {subject.camera, settings.width, settings.height});

        FrameRenderer renderer(scene);
        const Buffer<uint32_t> color(device, size_t{settings.width} * settings.height);
        const auto frame = [&] {
            ++settings.seed;  // Or it would keep its first hits.
            renderer.setView(subject.camera, settings);
            renderer.resolve(Aov::ColorBytes, color.data());
        };
        report(subject, "frame", median([&] { return device.time(frame); }), "ms");
        device.setProfiling(true);
        frame();
        device.setProfiling(false);
        for (const auto& [name, milliseconds] : device.takeProfile())
            fmt::print("  {:<22}{:>10.3f} ms\n", name, milliseconds);
        pictures_.keep(subject, "preview", renderer.read<Vec4>(Aov::Color));

        std::vector<std::pair<ObjectId, AffineD>> all;
        scene.geometry().forEachObject(
            [&](ObjectId id, const Object& object) { all.emplace_back(id, object.transform); });
        const double step = 1e-4 * length(scene.geometry().bounds().extent());
        const size_t moving = min<size_t>(kMovingObjects, all.size());
        const auto moveAndDraw = [&] {
            for (size_t i = 0; i < moving; ++i) {
                auto& [id, transform] = all[i * all.size() / moving];
                scene.geometry().setTransform(id, transform = AffineD::translating({step, 0, 0}) * transform);
            }
            scene.commit();
            frame();
        };
        report(subject, "frame-moving", median([&] { return device.time(moveAndDraw); }), "ms");
    }

    void conclude() const override {
        if (!wrong_.empty()) throw Error("the rasterizer and the rays disagree on{}", wrong_);
    }

private:
    void measureFirstHits(const Subject& subject, const Views& views) {
        Device& device = subject.scene->device();
        const Buffer<Hit> hits(device, views.pixelCount());
        const auto find = [&](const char* name, FirstHit method) {
            const auto once = [&] { findFirstHits(*subject.scene, views, pixelCenter(), method, hits.data()); };
            report(subject, name, median([&] { return device.time(once); }), "ms");
            return hits.download();
        };
        const std::vector<Hit> rays = find("first-rays", FirstHit::Rays);
        if (subject.scene->geometry().counts().instancedTriangles > kMostRasterized) return;
        const auto [differing, unexplained] = compare(find("first-raster", FirstHit::Raster), rays, views.width);
        report(subject, "ids-differing", 100.0 * static_cast<double>(differing) / views.pixelCount(), "%");
        report(subject, "ids-off-edges", static_cast<double>(unexplained), "pixels");
        if (unexplained > 0) wrong_ += " " + subject.name;
    }

    void report(const Subject& subject, const char* workload, double value, const char* unit) {
        figures_->push_back({subject.name, workload, "rayloom", value, unit});
        fmt::print("{:<24}{:>10.4g} {}\n", workload, value, unit);
    }

    Figures* figures_;
    Pictures pictures_;
    std::string wrong_;
};

}  // namespace

std::unique_ptr<Suite> makePreviewSuite(Figures& figures, const Pictures& pictures) {
    return std::make_unique<PreviewSuite>(figures, pictures);
}

}  // namespace rayloom::bench
