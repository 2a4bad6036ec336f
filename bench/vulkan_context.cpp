#include "vulkan_context.h"

#include <cstring>

#include "rayloom/util/error.h"

namespace rayloom::bench {
namespace {

constexpr vk::MemoryPropertyFlags kStaging = vk::MemoryPropertyFlagBits::eHostVisible |
                                             vk::MemoryPropertyFlagBits::eHostCoherent |
                                             vk::MemoryPropertyFlagBits::eHostCached;

}  // namespace

VulkanContext::VulkanContext(const std::string& gpuName) {
    const vk::ApplicationInfo application{.pApplicationName = "rayloom-bench", .apiVersion = vk::ApiVersion12};
    instance = loader.createInstance({.pApplicationInfo = &application});
    for (const vk::raii::PhysicalDevice& each : instance.enumeratePhysicalDevices()) {
        if (!*gpu && gpuName == each.getProperties().deviceName.data()) gpu = each;
    }
    if (!*gpu) throw Error("Vulkan does not list the GPU '" + gpuName + "'");

    const std::vector<vk::QueueFamilyProperties> families = gpu.getQueueFamilyProperties();
    const auto computes = [](const vk::QueueFamilyProperties& each) {
        return static_cast<bool>(each.queueFlags & vk::QueueFlagBits::eCompute);
    };
    const auto family = static_cast<uint32_t>(std::ranges::find_if(families, computes) - families.begin());
    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue{.queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
    const std::array extensions{vk::KHRAccelerationStructureExtensionName, vk::KHRRayTracingPipelineExtensionName,
                                vk::KHRDeferredHostOperationsExtensionName};
    const vk::StructureChain request{
        vk::DeviceCreateInfo().setQueueCreateInfos(queue).setPEnabledExtensionNames(extensions),
        vk::PhysicalDeviceVulkan12Features{.bufferDeviceAddress = vk::True},
        vk::PhysicalDeviceAccelerationStructureFeaturesKHR{.accelerationStructure = vk::True},
        vk::PhysicalDeviceRayTracingPipelineFeaturesKHR{.rayTracingPipeline = vk::True}};
    device = gpu.createDevice(request.get());
    queue_ = device.getQueue(family, 0);
    commandPool_ = device.createCommandPool({.queueFamilyIndex = family});
    timestamps_ = device.createQueryPool({.queryType = vk::QueryType::eTimestamp, .queryCount = 2});
}

VulkanBuffer VulkanContext::allocate(size_t bytes, vk::MemoryPropertyFlags properties) const {
    using Use = vk::BufferUsageFlagBits;
    VulkanBuffer result;
    result.buffer = device.createBuffer({.size = std::max<size_t>(bytes, 16),
                                         .usage = Use::eTransferSrc | Use::eTransferDst | Use::eStorageBuffer |
                                                  Use::eShaderDeviceAddress | Use::eShaderBindingTableKHR |
                                                  Use::eAccelerationStructureStorageKHR |
                                                  Use::eAccelerationStructureBuildInputReadOnlyKHR});
    const vk::MemoryRequirements needs = result.buffer.getMemoryRequirements();
    const vk::PhysicalDeviceMemoryProperties memory = gpu.getMemoryProperties();
    uint32_t type = 0;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (memory.memoryTypes[type].propertyFlags & properties) != properties) {
        if (++type == memory.memoryTypeCount) throw Error("Vulkan has no suitable memory");
    }
    const vk::MemoryAllocateFlagsInfo flags{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    result.memory = device.allocateMemory({.pNext = &flags, .allocationSize = needs.size, .memoryTypeIndex = type});
    result.buffer.bindMemory(result.memory, 0);
    result.address = device.getBufferAddress({.buffer = result.buffer});
    return result;
}

VulkanBuffer VulkanContext::upload(std::span<const std::byte> bytes) const {
    VulkanBuffer result = allocate(bytes.size());
    const VulkanBuffer staging = allocate(bytes.size(), kStaging);
    std::memcpy(staging.memory.mapMemory(0, bytes.size()), bytes.data(), bytes.size());
    run([&](const vk::raii::CommandBuffer& commands) {
        commands.copyBuffer(staging.buffer, result.buffer, vk::BufferCopy{.size = bytes.size()});
    });
    return result;
}

void VulkanContext::download(const VulkanBuffer& from, std::span<std::byte> to) const {
    const VulkanBuffer staging = allocate(to.size(), kStaging);
    run([&](const vk::raii::CommandBuffer& commands) {
        commands.copyBuffer(from.buffer, staging.buffer, vk::BufferCopy{.size = to.size()});
    });
    std::memcpy(to.data(), staging.memory.mapMemory(0, to.size()), to.size());
}

double VulkanContext::run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const {
    using Stage = vk::PipelineStageFlagBits;
    const vk::raii::CommandBuffer commands =
        std::move(device.allocateCommandBuffers({.commandPool = commandPool_, .commandBufferCount = 1}).front());
    commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
    commands.resetQueryPool(timestamps_, 0, 2);
    commands.writeTimestamp(Stage::eAllCommands, timestamps_, 0);
    record(commands);
    commands.writeTimestamp(Stage::eAllCommands, timestamps_, 1);
    const vk::MemoryBarrier everything{
        .srcAccessMask = vk::AccessFlagBits::eMemoryWrite,
        .dstAccessMask = vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eHostRead};
    commands.pipelineBarrier(Stage::eAllCommands, Stage::eAllCommands | Stage::eHost, {}, everything, {}, {});
    commands.end();
    queue_.submit(vk::SubmitInfo().setCommandBuffers(*commands));
    queue_.waitIdle();
    const std::vector<uint64_t> ticks =
        timestamps_
            .getResults<uint64_t>(0, 2, 2 * sizeof(uint64_t), sizeof(uint64_t),
                                  vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
            .value;
    return static_cast<double>(ticks[1] - ticks[0]) * gpu.getProperties().limits.timestampPeriod * 1e-6;
}

}  // namespace rayloom::bench
