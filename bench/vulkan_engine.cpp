// The driver's own ray tracing, through a Vulkan ray-tracing pipeline.
#include "engine.h"
#include "peer_geometry.h"
#include "vulkan_context.h"

namespace rayloom::bench {
namespace {

using Commands = vk::raii::CommandBuffer;
using BuildFlag = vk::BuildAccelerationStructureFlagBitsKHR;
using BuildFlags = vk::BuildAccelerationStructureFlagsKHR;
using BuildMode = vk::BuildAccelerationStructureModeKHR;

template <class T> std::span<const std::byte> bytesOf(const std::vector<T>& values) {
    return std::as_bytes(std::span(values));
}

/// A BLAS or a TLAS, with its memory.
class Structure {
public:
    Structure(const VulkanContext& vulkan, const vk::AccelerationStructureGeometryKHR& input, uint32_t count,
              BuildFlags flags)
        : input(input), range_{.primitiveCount = count}, flags_(flags) {
        const auto sizes = vulkan.device.getAccelerationStructureBuildSizesKHR(
            vk::AccelerationStructureBuildTypeKHR::eDevice, describe(BuildMode::eBuild), count);
        storage_ = vulkan.allocate(sizes.accelerationStructureSize);
        scratch_ = vulkan.allocate(max(sizes.buildScratchSize, sizes.updateScratchSize));
        handle_ = vulkan.device.createAccelerationStructureKHR(
            {.buffer = storage_.buffer, .size = sizes.accelerationStructureSize, .type = describe({}).type});
        address = vulkan.device.getAccelerationStructureAddressKHR({.accelerationStructure = handle_});
    }

    /// As one command, so that the driver may work on them together.
    static void record(const Commands& commands, std::span<const Structure> structures, BuildMode mode) {
        std::vector<vk::AccelerationStructureBuildGeometryInfoKHR> builds;
        std::vector<const vk::AccelerationStructureBuildRangeInfoKHR*> ranges;
        for (const Structure& each : structures) {
            builds.push_back(each.describe(mode));
            ranges.push_back(&each.range_);
        }
        commands.buildAccelerationStructuresKHR(builds, ranges);
    }

    vk::AccelerationStructureGeometryKHR input;
    vk::DeviceAddress address = 0;

private:
    vk::AccelerationStructureBuildGeometryInfoKHR describe(BuildMode mode) const {
        using Type = vk::AccelerationStructureTypeKHR;
        return {.type = input.geometryType == vk::GeometryTypeKHR::eInstances ? Type::eTopLevel : Type::eBottomLevel,
                .flags = flags_,
                .mode = mode,
                .srcAccelerationStructure = mode == BuildMode::eUpdate ? *handle_ : nullptr,
                .dstAccelerationStructure = *handle_,
                .geometryCount = 1,
                .pGeometries = &input,
                .scratchData = {.deviceAddress = scratch_.address}};
    }

    vk::AccelerationStructureBuildRangeInfoKHR range_;
    BuildFlags flags_;
    VulkanBuffer storage_, scratch_;
    vk::raii::AccelerationStructureKHR handle_ = nullptr;
};

class Pipeline {
public:
    Pipeline(const VulkanContext& vulkan, HitMode mode) {
        using Stage = vk::ShaderStageFlagBits;
        const std::vector<std::pair<Stage, std::vector<uint32_t>>> shaders{{Stage::eRaygenKHR,
                                                                            {
#include "trace.rgen.inc"
                                                                            }},
                                                                           {Stage::eMissKHR,
                                                                            {
#include "trace.rmiss.inc"
                                                                            }},
                                                                           {Stage::eClosestHitKHR,
                                                                            {
#include "trace.rchit.inc"
                                                                            }}};
        const vk::Bool32 anyHit = mode == HitMode::Any ? vk::True : vk::False;
        const vk::SpecializationMapEntry constant{.size = sizeof anyHit};
        const vk::SpecializationInfo constants{
            .mapEntryCount = 1, .pMapEntries = &constant, .dataSize = sizeof anyHit, .pData = &anyHit};
        std::vector<vk::raii::ShaderModule> modules;
        std::vector<vk::PipelineShaderStageCreateInfo> stages;
        std::vector<vk::RayTracingShaderGroupCreateInfoKHR> groups;
        for (const auto& [stage, code] : shaders) {
            const auto index = static_cast<uint32_t>(stages.size());
            const bool isHit = stage == Stage::eClosestHitKHR;
            modules.push_back(vulkan.device.createShaderModule(vk::ShaderModuleCreateInfo().setCode(code)));
            stages.push_back(
                {.stage = stage, .module = modules.back(), .pName = "main", .pSpecializationInfo = &constants});
            groups.push_back({.type = isHit ? vk::RayTracingShaderGroupTypeKHR::eTrianglesHitGroup
                                            : vk::RayTracingShaderGroupTypeKHR::eGeneral,
                              .generalShader = isHit ? vk::ShaderUnusedKHR : index,
                              .closestHitShader = isHit ? index : vk::ShaderUnusedKHR,
                              .anyHitShader = vk::ShaderUnusedKHR,
                              .intersectionShader = vk::ShaderUnusedKHR});
        }
        const vk::PushConstantRange arguments{.stageFlags = Stage::eRaygenKHR, .size = sizeof(Arguments)};
        layout_ = vulkan.device.createPipelineLayout(vk::PipelineLayoutCreateInfo().setPushConstantRanges(arguments));
        pipeline_ = vulkan.device.createRayTracingPipelineKHR(
            nullptr, nullptr,
            vk::RayTracingPipelineCreateInfoKHR{.maxPipelineRayRecursionDepth = 1, .layout = layout_}
                .setStages(stages)
                .setGroups(groups));

        using Limits = vk::PhysicalDeviceRayTracingPipelinePropertiesKHR;
        const uint32_t size =
            vulkan.gpu.getProperties2<vk::PhysicalDeviceProperties2, Limits>().get<Limits>().shaderGroupHandleSize;
        for (uint32_t group = 0; group < tables_.size(); ++group) {
            tables_[group] =
                vulkan.upload(bytesOf(pipeline_.getRayTracingShaderGroupHandlesKHR<uint8_t>(group, 1, size)));
            regions_[group] = vk::StridedDeviceAddressRegionKHR{
                .deviceAddress = tables_[group].address, .stride = size, .size = size};
        }
    }

    /// The TLAS, the rays and the hits.
    using Arguments = std::array<vk::DeviceAddress, 3>;

    void record(const Commands& commands, const Arguments& arguments, uint32_t count) const {
        commands.bindPipeline(vk::PipelineBindPoint::eRayTracingKHR, pipeline_);
        commands.pushConstants<vk::DeviceAddress>(layout_, vk::ShaderStageFlagBits::eRaygenKHR, 0, arguments);
        commands.traceRaysKHR(regions_[0], regions_[1], regions_[2], {}, count, 1, 1);
    }

private:
    vk::raii::PipelineLayout layout_ = nullptr;
    vk::raii::Pipeline pipeline_ = nullptr;
    std::array<VulkanBuffer, 3> tables_;
    std::array<vk::StridedDeviceAddressRegionKHR, 3> regions_;
};

class VulkanEngine final : public Engine {
public:
    explicit VulkanEngine(const SceneStore& scene)
        : source_(&scene),
          geometry_(scene),
          vulkan_(scene.device().info().name),
          closest_(vulkan_, HitMode::Closest),
          any_(vulkan_, HitMode::Any) {
        for (const Mesh& mesh : geometry_.meshes) {
            points_.push_back(vulkan_.upload(bytesOf(mesh.points)));
            triangles_.push_back(vulkan_.upload(bytesOf(mesh.triangles)));
        }
    }

    const char* name() const override { return "vulkan"; }

    double build(BuildPreset preset) override {
        create(preset == BuildPreset::FastTrace ? BuildFlag::ePreferFastTrace : BuildFlag::ePreferFastBuild);
        return timeBoth(BuildMode::eBuild);
    }

    void prepareRefit() override {
        create(BuildFlag::ePreferFastTrace | BuildFlag::eAllowUpdate);
        timeBoth(BuildMode::eBuild);
    }

    double refit() override {
        const PeerGeometry moved(*source_);
        for (size_t i = 0; i < meshes_.size(); ++i) {
            points_[i] = vulkan_.upload(bytesOf(moved.meshes[i].points));
            meshes_[i].input.geometry.triangles.vertexData.deviceAddress = points_[i].address;
        }
        return timeBoth(BuildMode::eUpdate);
    }

    std::optional<double> buildTlas() override {
        return geometry_.isInstanced ? std::optional(time(top_, BuildMode::eBuild)) : std::nullopt;
    }
    std::optional<double> refitTlas() override {
        return geometry_.isInstanced ? std::optional(time(top_, BuildMode::eUpdate)) : std::nullopt;
    }

    Traced trace(const Workload& workload) override {
        struct Found {
            float t;
            std::array<uint16_t, 2> uv;
            uint32_t instance, triangle;
        };
        std::vector<Found> found(workload.rays.size());
        const VulkanBuffer rays = vulkan_.upload(bytesOf(workload.rays));
        const VulkanBuffer hits = vulkan_.allocate(bytesOf(found).size());
        const Pipeline& pipeline = workload.mode == HitMode::Closest ? closest_ : any_;
        const auto record = [&](const Commands& commands) {
            pipeline.record(commands, {top_.front().address, rays.address, hits.address}, found.size());
        };
        Traced traced{median([&] { return vulkan_.run(record); })};
        vulkan_.download(hits, std::as_writable_bytes(std::span(found)));
        traced.hits.reserve(found.size());
        for (const Found& each : found) {
            const Vec2 uv = Vec2{static_cast<float>(each.uv[0]), static_cast<float>(each.uv[1])} * (1.0F / 65535);
            traced.hits.push_back(geometry_.translate(each.t, uv, each.instance, each.triangle));
        }
        return traced;
    }

private:
    void create(BuildFlags flags) {
        top_.clear();
        meshes_.clear();
        for (size_t i = 0; i < geometry_.meshes.size(); ++i) {
            const vk::AccelerationStructureGeometryTrianglesDataKHR triangles{
                .vertexFormat = vk::Format::eR32G32B32Sfloat,
                .vertexData = {.deviceAddress = points_[i].address},
                .vertexStride = sizeof(Vec3),
                .maxVertex = static_cast<uint32_t>(geometry_.meshes[i].points.size() - 1),
                .indexType = vk::IndexType::eUint32,
                .indexData = {.deviceAddress = triangles_[i].address}};
            const vk::AccelerationStructureGeometryKHR input{.geometryType = vk::GeometryTypeKHR::eTriangles,
                                                             .geometry = {.triangles = triangles},
                                                             .flags = vk::GeometryFlagBitsKHR::eOpaque};
            meshes_.emplace_back(vulkan_, input, geometry_.meshes[i].triangleCount(), flags);
        }
        std::vector<VkAccelerationStructureInstanceKHR> instances;
        instances.reserve(geometry_.instances.size());
        for (const PeerGeometry::Instance& each : geometry_.instances) {
            instances.push_back({.transform = std::bit_cast<VkTransformMatrixKHR>(each.transform),
                                 .mask = 0xff,
                                 .accelerationStructureReference = meshes_[each.mesh].address});
        }
        instances_ = vulkan_.upload(bytesOf(instances));
        const vk::AccelerationStructureGeometryKHR input{
            .geometryType = vk::GeometryTypeKHR::eInstances,
            .geometry = {.instances = vk::AccelerationStructureGeometryInstancesDataKHR{
                             .data = {.deviceAddress = instances_.address}}}};
        top_.emplace_back(vulkan_, input, instances.size(), flags);
    }

    double time(std::span<const Structure> structures, BuildMode mode) const {
        return median([&] {
            return vulkan_.run([&](const Commands& commands) { Structure::record(commands, structures, mode); });
        });
    }

    /// A TLAS of one instance is a formality, and is not held against the peer.
    double timeBoth(BuildMode mode) const {
        const double bottom = time(meshes_, mode);
        const double top = time(top_, mode);
        return geometry_.isInstanced ? bottom + top : bottom;
    }

    const SceneStore* source_;
    PeerGeometry geometry_;
    VulkanContext vulkan_;
    Pipeline closest_, any_;
    std::vector<VulkanBuffer> points_, triangles_;
    VulkanBuffer instances_;
    std::vector<Structure> meshes_, top_;
};

}  // namespace

std::unique_ptr<Engine> makeVulkan(const SceneStore& scene) { return std::make_unique<VulkanEngine>(scene); }

}  // namespace rayloom::bench
