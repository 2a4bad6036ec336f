#include <embree4/rtcore.h>
#include <tbb/parallel_for.h>

#include "engine.h"
#include "peer_geometry.h"
#include "rayloom/util/stopwatch.h"

namespace rayloom::bench {
namespace {

using SceneHandle = std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)>;

template <class Work> double timeOnHost(const Work& work) {
    return median([&] {
        Stopwatch watch;
        work();
        return watch.lap();
    });
}

/// Its build time is that of its default quality, but it traces its best trees, which take longer.
class EmbreeEngine final : public Engine {
public:
    explicit EmbreeEngine(const SceneStore& scene) : source_(&scene), geometry_(scene) {
        if (!device_) throw Error("cannot start Embree");
    }

    const char* name() const override { return "embree"; }

    double build(BuildPreset preset) override {
        const RTCBuildQuality quality =
            preset == BuildPreset::FastTrace ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_LOW;
        const double time = median([&] {
            describe(quality, quality);
            Stopwatch watch;
            commitAll();
            return watch.lap();
        });
        if (preset == BuildPreset::FastTrace) describe(RTC_BUILD_QUALITY_HIGH, RTC_BUILD_QUALITY_HIGH);
        commitAll();
        return time;
    }

    void prepareRefit() override {
        describe(RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_REFIT);
        commitAll();
    }

    double refit() override {
        const PeerGeometry moved(*source_);
        for (size_t i = 0; i < moved.meshes.size(); ++i)
            std::ranges::copy(moved.meshes[i].points, geometry_.meshes[i].points.begin());
        return timeOnHost([&] {
            for (const SceneHandle& mesh : meshes_) {
                rtcUpdateGeometryBuffer(rtcGetGeometry(mesh.get(), 0), RTC_BUFFER_TYPE_VERTEX, 0);
                rtcCommitGeometry(rtcGetGeometry(mesh.get(), 0));
            }
            touchTop();
            commitAll();
        });
    }

    std::optional<double> buildTlas() override {
        if (!top_) return {};
        return timeOnHost([&] {
            touchTop();
            commitAll();
        });
    }

    /// Embree always rebuilds its TLAS.
    std::optional<double> refitTlas() override { return buildTlas(); }

    Traced trace(const Workload& workload) override {
        std::vector<Found> found(workload.rays.size());
        const auto timeWith = [&](const auto& traceRange) {
            const tbb::blocked_range<size_t> packets(0, divideUp(found.size(), kPacket), 4);
            return timeOnHost([&] {
                tbb::parallel_for(packets, [&](const auto& range) {
                    for (size_t first = range.begin() * kPacket; first < range.end() * kPacket; first += kPacket) {
                        traceRange(std::span(workload.rays).subspan(first, min(kPacket, found.size() - first)),
                                   &found[first]);
                    }
                });
            });
        };
        Traced traced{timeWith([&](std::span<const Ray> rays, Found* out) { traceSingly(rays, workload.mode, out); })};
        if (workload.order == RayOrder::Coherent && workload.mode == HitMode::Closest) {
            traced.milliseconds = min(traced.milliseconds,
                                      timeWith([&](std::span<const Ray> rays, Found* out) { tracePacket(rays, out); }));
        }
        for (const Found& each : found)
            traced.hits.push_back(geometry_.translate(each.t, each.uv, each.instance, each.triangle));
        return traced;
    }

private:
    static constexpr size_t kPacket = 16;

    struct Found {
        float t;
        Vec2 uv;
        uint32_t instance, triangle;
    };

    RTCScene root() const { return top_ ? top_.get() : meshes_.front().get(); }

    SceneHandle newScene(RTCBuildQuality quality) const {
        SceneHandle scene(rtcNewScene(device_.get()), rtcReleaseScene);
        rtcSetSceneBuildQuality(scene.get(), quality);
        return scene;
    }

    static void attach(const SceneHandle& scene, RTCGeometry geometry) {
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene.get(), geometry);
        rtcReleaseGeometry(geometry);
    }

    void describe(RTCBuildQuality sceneQuality, RTCBuildQuality meshQuality) {
        top_.reset();
        meshes_.clear();
        for (const Mesh& mesh : geometry_.meshes) {
            RTCGeometry triangles = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
            rtcSetGeometryBuildQuality(triangles, meshQuality);
            rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh.points.data(), 0,
                                       sizeof(Vec3), mesh.points.size() - 1);
            rtcSetSharedGeometryBuffer(triangles, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                                       sizeof(Triangle), mesh.triangles.size());
            attach(meshes_.emplace_back(newScene(sceneQuality)), triangles);
            if (meshQuality == RTC_BUILD_QUALITY_REFIT) rtcSetSceneFlags(meshes_.back().get(), RTC_SCENE_FLAG_DYNAMIC);
        }
        if (!geometry_.isInstanced) return;
        top_ = newScene(sceneQuality);
        for (const PeerGeometry::Instance& each : geometry_.instances) {
            RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
            rtcSetGeometryInstancedScene(instance, meshes_[each.mesh].get());
            rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, &each.transform);
            attach(top_, instance);
        }
    }

    void touchTop() const {
        if (top_) rtcCommitGeometry(rtcGetGeometry(top_.get(), 0));
    }

    void commitAll() const {
        for (const SceneHandle& mesh : meshes_) rtcCommitScene(mesh.get());
        if (top_) rtcCommitScene(top_.get());
        if (const RTCError error = rtcGetDeviceError(device_.get()); error != RTC_ERROR_NONE)
            throw Error("Embree failed: {}", rtcGetErrorString(error));
    }

    void traceSingly(std::span<const Ray> rays, HitMode mode, Found* out) const {
        for (const Ray& ray : rays) {
            RTCRayHit query{{ray.origin.x, ray.origin.y, ray.origin.z, ray.tMin, ray.direction.x, ray.direction.y,
                             ray.direction.z, 0, ray.tMax, kNone, 0, 0},
                            {.primID = kNone, .geomID = kNone, .instID = {kNone}}};
            if (mode == HitMode::Closest) {
                rtcIntersect1(root(), &query);
                *out++ = {query.ray.tfar, {query.hit.u, query.hit.v}, query.hit.instID[0], query.hit.primID};
            } else {
                rtcOccluded1(root(), &query.ray);
                *out++ = {.triangle = query.ray.tfar < 0 ? 0 : kNone};
            }
        }
    }

    void tracePacket(std::span<const Ray> rays, Found* out) const {
        alignas(64) std::array<int, kPacket> valid{};
        RTCRayHit16 packet{};
        for (size_t i = 0; i < rays.size(); ++i) {
            const auto& [origin, tMin, direction, tMax] = rays[i];
            RTCRay16& in = packet.ray;
            std::tie(in.org_x[i], in.org_y[i], in.org_z[i], in.tnear[i]) =
                std::tuple(origin.x, origin.y, origin.z, tMin);
            std::tie(in.dir_x[i], in.dir_y[i], in.dir_z[i], in.tfar[i]) =
                std::tuple(direction.x, direction.y, direction.z, tMax);
            in.mask[i] = packet.hit.primID[i] = packet.hit.geomID[i] = packet.hit.instID[0][i] = kNone;
            valid[i] = -1;
        }
        RTCIntersectArguments arguments;
        rtcInitIntersectArguments(&arguments);
        arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
        rtcIntersect16(valid.data(), root(), &packet, &arguments);
        for (size_t i = 0; i < rays.size(); ++i)
            out[i] = {
                packet.ray.tfar[i], {packet.hit.u[i], packet.hit.v[i]}, packet.hit.instID[0][i], packet.hit.primID[i]};
    }

    const SceneStore* source_;
    PeerGeometry geometry_;
    std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device_{rtcNewDevice(nullptr), rtcReleaseDevice};
    std::vector<SceneHandle> meshes_;
    SceneHandle top_{nullptr, rtcReleaseScene};
};

}  // namespace

std::unique_ptr<Engine> makeEmbree(const SceneStore& scene) { return std::make_unique<EmbreeEngine>(scene); }

}  // namespace rayloom::bench
