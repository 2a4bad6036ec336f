// The least of Vulkan that ray tracing needs: a device, buffers, and timed submissions.
#pragma once

#define VULKAN_HPP_NO_CONSTRUCTORS
#include <functional>
#include <vulkan/vulkan_raii.hpp>

namespace rayloom::bench {

struct VulkanBuffer {
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Buffer buffer = nullptr;
    vk::DeviceAddress address = 0;
};

class VulkanContext {
public:
    explicit VulkanContext(const std::string& gpuName);

    /// In the GPU's own memory.
    VulkanBuffer allocate(size_t bytes) const { return allocate(bytes, vk::MemoryPropertyFlagBits::eDeviceLocal); }
    VulkanBuffer upload(std::span<const std::byte> bytes) const;
    void download(const VulkanBuffer& from, std::span<std::byte> to) const;

    /// Runs what `record` records, and returns its time on the GPU's clock in milliseconds.
    double run(const std::function<void(const vk::raii::CommandBuffer&)>& record) const;

    vk::raii::Context loader;
    vk::raii::Instance instance = nullptr;
    vk::raii::PhysicalDevice gpu = nullptr;
    vk::raii::Device device = nullptr;

private:
    VulkanBuffer allocate(size_t bytes, vk::MemoryPropertyFlags properties) const;

    vk::raii::Queue queue_ = nullptr;
    vk::raii::CommandPool commandPool_ = nullptr;
    vk::raii::QueryPool timestamps_ = nullptr;
};

}  // namespace rayloom::bench
