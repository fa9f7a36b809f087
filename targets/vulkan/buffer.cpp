#include "targets/vulkan/buffer.h"

namespace rayfuzz::vulkan {
namespace {

struct VulkanBuffer final : gpu::Buffer {
    vk::raii::DeviceMemory memory = nullptr;
    vk::raii::Buffer handle = nullptr;
};

vk::BufferUsageFlags get_buffer_usage(const DeviceSupport& support) {
    using enum vk::BufferUsageFlagBits;
    vk::BufferUsageFlags usage = eShaderDeviceAddress | eTransferSrc | eTransferDst | eStorageBuffer | eIndirectBuffer |
                                 eAccelerationStructureBuildInputReadOnlyKHR | eAccelerationStructureStorageKHR;
    if (support.programs.shader_features.has(shaders::ShaderFeature::ray_pipeline)) usage |= eShaderBindingTableKHR;
    if (support.micromap_extension == MicromapExtension::ext)
        usage |= eMicromapBuildInputReadOnlyEXT | eMicromapStorageEXT;
    return usage;
}

std::uint32_t find_memory_type(const Context& context, const vk::MemoryRequirements& requirements,
                               vk::MemoryPropertyFlags required, vk::MemoryPropertyFlags preferred) {
    const vk::PhysicalDeviceMemoryProperties properties = context.physical.getMemoryProperties();
    for (const vk::MemoryPropertyFlags candidate_flags : {required | preferred, required}) {
        for (std::uint32_t i = 0; i < properties.memoryTypeCount; ++i) {
            if ((requirements.memoryTypeBits >> i & 1) != 0 &&
                (properties.memoryTypes[i].propertyFlags & candidate_flags) == candidate_flags)
                return i;
        }
    }
    throw TargetError("the device has no suitable memory type");
}

}  // namespace

std::unique_ptr<gpu::Buffer> allocate_buffer(const Context& context, gpu::MemoryKind memory, std::uint64_t size) {
    using enum vk::MemoryPropertyFlagBits;
    const vk::raii::Device& device = context.device;
    auto buffer = std::make_unique<VulkanBuffer>();
    buffer->size = size;
    buffer->handle = device.createBuffer({.size = size, .usage = get_buffer_usage(context.support)});

    const vk::MemoryRequirements requirements = buffer->handle.getMemoryRequirements();
    const bool is_mapped = memory == gpu::MemoryKind::upload || memory == gpu::MemoryKind::readback;
    const vk::MemoryPropertyFlags required = is_mapped ? eHostVisible | eHostCoherent : eDeviceLocal;
    const vk::MemoryAllocateFlagsInfo addressable{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    buffer->memory = device.allocateMemory(
        {.pNext = &addressable,
         .allocationSize = requirements.size,
         .memoryTypeIndex = find_memory_type(context, requirements, required, is_mapped ? eHostCached : eDeviceLocal)});
    buffer->handle.bindMemory(*buffer->memory, 0);
    buffer->address = device.getBufferAddress({.buffer = *buffer->handle});
    if (is_mapped) buffer->mapped = static_cast<std::byte*>(buffer->memory.mapMemory(0, size));
    return buffer;
}

vk::Buffer get_buffer_handle(const gpu::BufferRange& range) {
    return *static_cast<const VulkanBuffer*>(range.buffer)->handle;
}

}  // namespace rayfuzz::vulkan
