// Times Rayloom beside a peer on the same rays, and checks that their hits agree.
#include <numeric>

#include "engine.h"
#include "suite.h"

namespace rayloom::bench {
namespace {

/// Rays that graze an edge may go either way, and a peer that is not watertight loses a few.
constexpr double kMostDisagreement = 2e-4;

/// Whether two hits are at the same distance and, if they are on one triangle, at the same point of it. Where two
/// surfaces coincide, either will do.
bool agree(const Geometry& geometry, const Ray& ray, const Hit& ours, const Hit& theirs) {
    const double rounding = 1e-5 * (ours.t + length(ray.origin));
    if (ours.object != theirs.object || ours.triangle != theirs.triangle)
        return std::fabs(ours.t - theirs.t) <= rounding;

    const Object& object = geometry.object(ours.object);
    const Mesh& mesh = geometry.mesh(object.mesh);
    const Triangle corners = mesh.triangle(ours.triangle);
    const Vec3d edge1 = object.transform.vector((mesh.points[corners.y] - mesh.points[corners.x]).as<double>());
    const Vec3d edge2 = object.transform.vector((mesh.points[corners.z] - mesh.points[corners.x]).as<double>());
    // Vulkan's barycentrics come back in 16 bits. Rounding moves a hit further, the more its ray grazes the triangle.
    const double cosine = std::fabs(dot(normalize(cross(edge1, edge2)), ray.direction.as<double>()));
    const double slack = (rounding + 2e-5 * (length(edge1) + length(edge2))) / cosine;
    const Vec2 shift = ours.uv - theirs.uv;
    return std::fabs(ours.t - theirs.t) <= slack && length(edge1 * shift.x + edge2 * shift.y) <= slack;
}

/// The share of rays with different hits.
double disagreement(const Geometry& geometry, const Workload& workload, std::span<const Hit> ours,
                    std::span<const Hit> theirs) {
    size_t count = 0;
    for (size_t i = 0; i < ours.size(); ++i) {
        const bool hasPoints = workload.mode == HitMode::Closest && ours[i].found() && theirs[i].found();
        const bool same =
            hasPoints ? agree(geometry, workload.rays[i], ours[i], theirs[i]) : ours[i].found() == theirs[i].found();
        count += same ? 0 : 1;
    }
    return static_cast<double>(count) / static_cast<double>(ours.size());
}

class RaySuite final : public Suite {
public:
    explicit RaySuite(Figures& figures) : figures_(&figures) {}

    void measure(const Subject& subject) override {
        SceneStore& scene = *subject.scene;
        const bool onGpu = scene.device().isCuda();
        const Geometry::Counts counts = scene.geometry().counts();
        if (scene.geometry().bounds().isEmpty()) throw Error("'{}' has nothing to trace", subject.name);
        scene_ = subject.name;
        geometry_ = &scene.geometry();
        ours_ = makeRayloom(scene);
        peer_ = onGpu ? makeVulkan(scene) : makeEmbree(scene);
        fmt::print("\n{}: {} triangles, {} objects, on {}\n{:<16}{:>10}{:>10}{:>9}{:>9}  hits that differ\n", scene_,
                   counts.triangles, counts.objects, scene.device().info().name, "", ours_->name(), peer_->name(), "",
                   "lead");

        const std::vector<Workload> workloads =
            makeWorkloads(scene, subject.camera, onGpu ? 3840 : 960, onGpu ? 2160 : 540);
        const Workload& bounce1 = workloads[1];
        timeBuild("build", [](Engine& engine) { return engine.build(BuildPreset::FastTrace); });
        const double bytesPerTriangle =
            static_cast<double>(scene.geometry().bvh().bytes()) / static_cast<double>(counts.triangles);
        for (const Workload& workload : workloads) timeTrace(workload.name, workload);
        timeBuild("build-tlas", std::mem_fn(&Engine::buildTlas));

        timeBuild("build-fast", [](Engine& engine) { return engine.build(BuildPreset::FastBuild); });
        timeTrace("bounce1-fast", bounce1);

        ours_->prepareRefit();
        peer_->prepareRefit();
        if (subject.deform) subject.deform();
        timeBuild("refit", std::mem_fn(&Engine::refit));
        timeBuild("refit-tlas", std::mem_fn(&Engine::refitTlas));
        if (subject.deform) timeTrace("bounce1-refit", bounce1);
        fmt::print("Rayloom's trees and their triangles take {:.1f} bytes a triangle.\n", bytesPerTriangle);
        ours_.reset();
        peer_.reset();
    }

    void conclude() const override {
        if (logLeads_.at("build").size() > 1) {
            fmt::print("\nRayloom's lead, geometric mean of the scenes\n");
            for (const auto& [workload, leads] : logLeads_) {
                fmt::print("{:<16}{:>9.2f}x\n", workload,
                           std::exp(std::reduce(leads.begin(), leads.end()) / static_cast<double>(leads.size())));
            }
        }
        if (!hitsAgree_)
            throw Error(fmt::format("more than {:g} rays in a million have different hits", kMostDisagreement * 1e6));
    }

private:
    template <class Build> void timeBuild(const std::string& workload, const Build& build) {
        const std::optional<double> theirs = build(*peer_);
        if (!theirs) return;
        const double ours = std::optional<double>(build(*ours_)).value_or(0);
        record(workload, "ms", ours, *theirs, *theirs / ours, "");
    }

    void timeTrace(const std::string& name, const Workload& workload) {
        if (workload.rays.empty()) return;
        const Traced ours = ours_->trace(workload);
        const Traced theirs = peer_->trace(workload);
        const double differing = disagreement(*geometry_, workload, ours.hits, theirs.hits);
        hitsAgree_ &= differing <= kMostDisagreement;
        const double thousands = static_cast<double>(workload.rays.size()) * 1e-3;
        record(name, "Mrays/s", thousands / ours.milliseconds, thousands / theirs.milliseconds,
               theirs.milliseconds / ours.milliseconds, fmt::format("{:.1f} in a million", differing * 1e6));
    }

    void record(const std::string& workload, const char* unit, double ours, double theirs, double lead,
                const std::string& note) {
        figures_->push_back({scene_, workload, ours_->name(), ours, unit});
        figures_->push_back({scene_, workload, peer_->name(), theirs, unit});
        logLeads_[workload].push_back(std::log(lead));
        fmt::print("{:<16}{:>10.5g}{:>10.5g} {:<8}{:>8.2f}x  {}\n", workload, ours, theirs, unit, lead, note);
    }

    Figures* figures_;
    std::string scene_;
    const Geometry* geometry_ = nullptr;
    std::unique_ptr<Engine> ours_, peer_;
    std::map<std::string, std::vector<double>> logLeads_;
    bool hitsAgree_ = true;
};

}  // namespace

std::unique_ptr<Suite> makeRaySuite(Figures& figures) { return std::make_unique<RaySuite>(figures); }

}  // namespace rayloom::bench
