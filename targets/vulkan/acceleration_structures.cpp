#include "targets/vulkan/acceleration_structures.h"

#include "targets/vulkan/buffer.h"
#include "targets/vulkan/build_info.h"

namespace rayfuzz::vulkan {

gpu::BuildSizes AccelerationStructures::get_build_sizes(const gpu::BuildInput& input) {
    const BuildInfo build_info(input, context_.support.micromap_extension);
    std::vector<std::uint32_t> counts(build_info.ranges.size());
    std::ranges::transform(build_info.ranges, counts.begin(),
                           &vk::AccelerationStructureBuildRangeInfoKHR::primitiveCount);
    // Vulkan-Hpp's wrapper rejects the null counts that a micromap array needs.
    vk::AccelerationStructureBuildSizesInfoKHR sizes;
    context_.device.getDispatcher()->vkGetAccelerationStructureBuildSizesKHR(
        *context_.device, VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR,
        &static_cast<const VkAccelerationStructureBuildGeometryInfoKHR&>(build_info.info), counts.data(),
        &static_cast<VkAccelerationStructureBuildSizesInfoKHR&>(sizes));
    return {sizes.accelerationStructureSize, sizes.buildScratchSize, sizes.updateScratchSize};
}

gpu::Structure AccelerationStructures::create_structure(gpu::StructureType type, const gpu::BufferRange& memory) {
    const vk::raii::Device& device = context_.device;
#ifdef VK_KHR_opacity_micromap
    if (type == gpu::StructureType::micromap_array) {
        const VkAccelerationStructureCreateInfo2KHR create_info{
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_2_KHR,
            .addressRange = {memory.get_address(), memory.size},
            .addressFlags = VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR | VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR,
            .type = VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR};
        VkAccelerationStructureKHR micromap = VK_NULL_HANDLE;
        reinterpret_cast<PFN_vkCreateAccelerationStructure2KHR>(
            device.getProcAddr("vkCreateAccelerationStructure2KHR"))(*device, &create_info, nullptr, &micromap);
        structures_.emplace_back(device, micromap);
        return {memory, 0, std::bit_cast<std::uint64_t>(micromap)};
    }
#endif
    const vk::AccelerationStructureKHR handle =
        *structures_.emplace_back(device, vk::AccelerationStructureCreateInfoKHR{.buffer = get_buffer_handle(memory),
                                                                                 .offset = memory.offset,
                                                                                 .size = memory.size,
                                                                                 .type = to_vulkan_type(type)});
    return {memory, device.getAccelerationStructureAddressKHR({.accelerationStructure = handle}),
            std::bit_cast<std::uint64_t>(handle)};
}

void AccelerationStructures::build(std::span<const gpu::BuildJob> jobs) {
    std::vector<BuildInfo> builds;
    std::vector<vk::AccelerationStructureBuildGeometryInfoKHR> infos;
    std::vector<const vk::AccelerationStructureBuildRangeInfoKHR*> ranges;
    builds.reserve(jobs.size());
    for (const gpu::BuildJob& job : jobs) {
        auto& info = infos.emplace_back(builds.emplace_back(*job.input, context_.support.micromap_extension).info);
        ranges.push_back(job.input->type == gpu::StructureType::micromap_array ? nullptr : builds.back().ranges.data());
        info.dstAccelerationStructure = get_structure_handle(job.destination);
        info.scratchData.deviceAddress = job.scratch.get_address();
        if (!job.source) continue;
        info.mode = vk::BuildAccelerationStructureModeKHR::eUpdate;
        info.srcAccelerationStructure = get_structure_handle(*job.source);
    }
    queue_.get_commands().buildAccelerationStructuresKHR(infos, ranges);
}

void AccelerationStructures::copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) {
    using enum vk::CopyAccelerationStructureModeKHR;
    queue_.get_commands().copyAccelerationStructureKHR(
        {.src = get_structure_handle(from), .dst = get_structure_handle(to), .mode = compact ? eCompact : eClone});
}

void AccelerationStructures::serialize(const gpu::Structure& from, const gpu::BufferRange& to) {
    queue_.get_commands().copyAccelerationStructureToMemoryKHR(
        {.src = get_structure_handle(from),
         .dst = {to.get_address()},
         .mode = vk::CopyAccelerationStructureModeKHR::eSerialize});
}

void AccelerationStructures::deserialize(const gpu::BufferRange& from, const gpu::Structure& to) {
    queue_.get_commands().copyMemoryToAccelerationStructureKHR(
        {.src = {from.get_address()},
         .dst = get_structure_handle(to),
         .mode = vk::CopyAccelerationStructureModeKHR::eDeserialize});
}

void AccelerationStructures::query_sizes(std::span<gpu::SizeQuery> queries) {
    using enum vk::QueryType;
    queue_.query_sizes(queries, {eAccelerationStructureCompactedSizeKHR, eAccelerationStructureSerializationSizeKHR},
                       [&](std::span<const gpu::Structure> structures, vk::QueryType type, vk::QueryPool pool) {
                           std::vector<vk::AccelerationStructureKHR> handles(structures.size());
                           std::ranges::transform(structures, handles.begin(), get_structure_handle);
                           queue_.get_commands().writeAccelerationStructuresPropertiesKHR(handles, type, pool, 0);
                       });
}

}  // namespace rayfuzz::vulkan
