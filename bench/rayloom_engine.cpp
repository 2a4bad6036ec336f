#include "engine.h"
#include "rayloom/bvh/traverse/queries.h"

namespace rayloom::bench {
namespace {

/// Traces the scene just as the renderer holds it.
class RayloomEngine final : public Engine {
public:
    explicit RayloomEngine(SceneStore& scene) : scene_(&scene), bvh_(&scene.geometry().bvh()) {
        scene.geometry().forEachObject([&](ObjectId, const Object& object) { meshes_.insert(indexOf(object.mesh)); });
    }

    const char* name() const override { return "rayloom"; }

    double build(BuildPreset preset) override {
        scene_->geometry().setBuildOptions({.preset = preset});
        return timeUpdate([&] {
            for (const uint32_t mesh : meshes_) bvh_->buildBlas(mesh);
            bvh_->requestTlasBuild();
        });
    }

    void prepareRefit() override {
        scene_->geometry().setBuildOptions({});
        scene_->commit();
    }

    double refit() override {
        scene_->commit();
        return timeUpdate([&] {
            for (const uint32_t mesh : meshes_) bvh_->refitBlas(mesh);
        });
    }

    std::optional<double> buildTlas() override {
        return timeUpdate([&] { bvh_->requestTlasBuild(); });
    }

    std::optional<double> refitTlas() override {
        return timeUpdate([&] { bvh_->requestTlasRefit(); });
    }

    Traced trace(const Workload& workload) override {
        Device& device = scene_->device();
        const Buffer<Ray> rays(device, workload.rays);
        if (workload.mode == HitMode::Closest) {
            const Buffer<Hit> hits(device, rays.size());
            const double time = median([&] {
                return device.time(
                    [&] { bvh::intersect(device, bvh_->view(), rays.span(), hits.span(), workload.order); });
            });
            return {time, hits.download()};
        }
        const Buffer<uint8_t> blocked(device, rays.size());
        Traced traced{median([&] {
            return device.time(
                [&] { bvh::occluded(device, bvh_->view(), rays.span(), blocked.span(), workload.order); });
        })};
        for (const uint8_t each : blocked.download()) traced.hits.push_back({.triangle = each != 0 ? 0 : kNone});
        return traced;
    }

private:
    /// From the first host work of the update to the end of its last kernel.
    template <class Request> double timeUpdate(const Request& request) {
        return median([&] {
            request();
            const double time = scene_->device().time([&] { scene_->geometry().updateBvh(); });
            scene_->commit();
            return time;
        });
    }

    SceneStore* scene_;
    bvh::SceneBvh* bvh_;
    std::set<uint32_t> meshes_;
};

}  // namespace

std::unique_ptr<Engine> makeRayloom(SceneStore& scene) { return std::make_unique<RayloomEngine>(scene); }

}  // namespace rayloom::bench
