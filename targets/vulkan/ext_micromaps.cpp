#include "targets/vulkan/ext_micromaps.h"

#include "targets/vulkan/buffer.h"
#include "targets/vulkan/build_info.h"

namespace rayfuzz::vulkan {
namespace {

static_assert(sizeof(MicromapDescriptor) == sizeof(VkMicromapTriangleEXT));

vk::MicromapBuildInfoEXT make_micromap_build_info(const gpu::BuildInput& input) {
    using enum vk::BuildMicromapFlagBitsEXT;
    vk::BuildMicromapFlagsEXT flags;
    if (input.flags.has(BuildFlag::prefer_fast_trace)) flags |= ePreferFastTrace;
    if (input.flags.has(BuildFlag::prefer_fast_build)) flags |= ePreferFastBuild;
    if (input.flags.has(BuildFlag::allow_compaction)) flags |= eAllowCompaction;
    const gpu::MicromapArrayInput& array = input.micromap_array;
    return {.type = vk::MicromapTypeEXT::eOpacityMicromap,
            .flags = flags,
            .usageCountsCount = static_cast<std::uint32_t>(array.histogram.size()),
            .pUsageCounts = get_usage_counts<vk::MicromapUsageEXT>(array.histogram),
            .data = {array.data},
            .triangleArray = {array.descriptors},
            .triangleArrayStride = sizeof(MicromapDescriptor)};
}

}  // namespace

gpu::BuildSizes ExtMicromaps::get_build_sizes(const gpu::BuildInput& input) {
    const vk::MicromapBuildSizesInfoEXT sizes = context_.device.getMicromapBuildSizesEXT(
        vk::AccelerationStructureBuildTypeKHR::eDevice, make_micromap_build_info(input));
    return {sizes.micromapSize, sizes.buildScratchSize};
}

gpu::Structure ExtMicromaps::create_structure(gpu::StructureType /*type*/, const gpu::BufferRange& memory) {
    micromaps_.push_back(context_.device.createMicromapEXT({.buffer = get_buffer_handle(memory),
                                                            .offset = memory.offset,
                                                            .size = memory.size,
                                                            .type = vk::MicromapTypeEXT::eOpacityMicromap}));
    return {memory, 0, std::bit_cast<std::uint64_t>(*micromaps_.back())};
}

void ExtMicromaps::build(std::span<const gpu::BuildJob> jobs) {
    std::vector<vk::MicromapBuildInfoEXT> infos;
    for (const gpu::BuildJob& job : jobs) {
        vk::MicromapBuildInfoEXT& info = infos.emplace_back(make_micromap_build_info(*job.input));
        info.dstMicromap = get_micromap_handle(job.destination);
        info.scratchData.deviceAddress = job.scratch.get_address();
    }
    queue_.get_commands().buildMicromapsEXT(infos);
}

void ExtMicromaps::copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) {
    using enum vk::CopyMicromapModeEXT;
    queue_.get_commands().copyMicromapEXT(
        {.src = get_micromap_handle(from), .dst = get_micromap_handle(to), .mode = compact ? eCompact : eClone});
}

void ExtMicromaps::serialize(const gpu::Structure& from, const gpu::BufferRange& to) {
    queue_.get_commands().copyMicromapToMemoryEXT(
        {.src = get_micromap_handle(from), .dst = {to.get_address()}, .mode = vk::CopyMicromapModeEXT::eSerialize});
}

void ExtMicromaps::deserialize(const gpu::BufferRange& from, const gpu::Structure& to) {
    queue_.get_commands().copyMemoryToMicromapEXT(
        {.src = {from.get_address()}, .dst = get_micromap_handle(to), .mode = vk::CopyMicromapModeEXT::eDeserialize});
}

void ExtMicromaps::query_sizes(std::span<gpu::SizeQuery> queries) {
    using enum vk::QueryType;
    queue_.query_sizes(queries, {eMicromapCompactedSizeEXT, eMicromapSerializationSizeEXT},
                       [&](std::span<const gpu::Structure> structures, vk::QueryType type, vk::QueryPool pool) {
                           std::vector<vk::MicromapEXT> handles(structures.size());
                           std::ranges::transform(structures, handles.begin(), get_micromap_handle);
                           queue_.get_commands().writeMicromapsPropertiesEXT(handles, type, pool, 0);
                       });
}

}  // namespace rayfuzz::vulkan
