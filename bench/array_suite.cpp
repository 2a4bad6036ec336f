// The C++ library's queries of a scene as one mesh. It leaves its arrays in the folder, for from_python.py.
#include "engine.h"
#include "peer_geometry.h"
#include "rayloom/api/scene_parts.h"
#include "suite.h"

namespace rayloom::bench {
namespace {

class ArraySuite final : public Suite {
public:
    ArraySuite(Figures& figures, Pictures files) : figures_(&figures), files_(std::move(files)) {}

    void measure(const Subject& subject) override {
        const PeerGeometry geometry(*subject.scene);
        if (geometry.isInstanced) throw Error("{} is too large as one mesh", subject.name);
        const Mesh& mesh = geometry.meshes.front();
        Scene scene(subject.scene->device().info().id);
        scene.addObject(scene.addMesh(mesh.points, mesh.triangles));
        scene.commit();
        files_.keep(subject, "points", mesh.points);
        files_.keep(subject, "triangles", mesh.triangles);

        Device& device = scene.parts().device();
        const uint32_t height = device.isCuda() ? 2160 : 756;
        for (const Workload& workload : makeWorkloads(*subject.scene, subject.camera, height * 16 / 9, height)) {
            if (workload.name != "primary" && workload.name != "bounce1") continue;
            const Buffer<Ray> rays(device, workload.rays);
            const Buffer<Hit> hits(device, rays.size());
            const double time =
                median([&] { return device.time([&] { scene.intersect(rays.span(), hits.span(), workload.order); }); });
            figures_->push_back(
                {subject.name, workload.name, "c++", static_cast<double>(rays.size()) / time / 1000, "Mrays/s"});
            fmt::print("{:<16}{:<10}{:>10.5g} Mrays/s\n", subject.name, workload.name, figures_->back().value);
            files_.keep(subject, workload.name + "-rays", workload.rays);
            files_.keep(subject, workload.name + "-hits", hits.download());
        }
    }

private:
    Figures* figures_;
    Pictures files_;
};

}  // namespace

std::unique_ptr<Suite> makeArraySuite(Figures& figures, const Pictures& pictures) {
    return std::make_unique<ArraySuite>(figures, pictures);
}

}  // namespace rayloom::bench
