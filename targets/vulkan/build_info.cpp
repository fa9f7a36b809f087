#include "targets/vulkan/build_info.h"

namespace rayfuzz::vulkan {
namespace {

// Vulkan gave its geometry, instance and build flags the values that they have in DXR.
static_assert(static_cast<unsigned>(GeometryFlag::no_duplicate_anyhit_invocation) ==
              VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR);
static_assert(static_cast<unsigned>(InstanceFlag::force_non_opaque) == VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR);
static_assert(static_cast<unsigned>(BuildFlag::minimize_memory) == VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR);
static_assert(sizeof(gpu::InstanceInput) == sizeof(VkAccelerationStructureInstanceKHR));

vk::BuildAccelerationStructureFlagsKHR get_build_flags(const gpu::BuildInput& input) {
    using enum vk::BuildAccelerationStructureFlagBitsKHR;
    vk::BuildAccelerationStructureFlagsKHR flags(input.flags.bits());
    if (input.opt_ins.linkage_update) flags |= eAllowOpacityMicromapUpdateEXT;
    if (input.opt_ins.disable_micromaps) flags |= eAllowDisableOpacityMicromapsEXT;
    if (input.opt_ins.data_access) flags |= eAllowDataAccess;
    return flags;
}

vk::IndexType to_vulkan_index_type(MicromapIndexFormat format) {
    switch (format) {
        case MicromapIndexFormat::uint8: return vk::IndexType::eUint8KHR;
        case MicromapIndexFormat::uint16: return vk::IndexType::eUint16;
        case MicromapIndexFormat::uint32: return vk::IndexType::eUint32;
        default: return vk::IndexType::eNoneKHR;
    }
}

}  // namespace

const void* BuildInfo::add_linkage(const gpu::MicromapLinkageInput& linkage,
                                   [[maybe_unused]] MicromapExtension micromap_extension) {
    const MicromapBinding& binding = *linkage.binding;
    const vk::IndexType index_type = to_vulkan_index_type(binding.index_format);
    const auto index_size = static_cast<vk::DeviceSize>(binding.index_format);
#ifdef VK_KHR_opacity_micromap
    if (micromap_extension == MicromapExtension::khr) {
        return store_extension(VkAccelerationStructureTrianglesOpacityMicromapKHR{
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_KHR,
            .indexType = static_cast<VkIndexType>(index_type),
            .indexBuffer = linkage.indices,
            .indexStride = index_size,
            .baseTriangle = binding.base_location,
            .micromap = get_structure_handle(linkage.array)});
    }
#endif
    return store_extension(vk::AccelerationStructureTrianglesOpacityMicromapEXT{
        .indexType = index_type,
        .indexBuffer = {linkage.indices},
        .indexStride = index_size,
        .baseTriangle = binding.base_location,
        .usageCountsCount = static_cast<std::uint32_t>(binding.usage.size()),
        .pUsageCounts = get_usage_counts<vk::MicromapUsageEXT>(binding.usage),
        .micromap = get_micromap_handle(linkage.array)});
}

void BuildInfo::add_geometry(const gpu::GeometryInput& input, MicromapExtension micromap_extension) {
    auto& geometry = geometries_.emplace_back();
    auto& range = ranges.emplace_back();
    geometry.flags = vk::GeometryFlagsKHR(input.flags.bits());
    range = vk::AccelerationStructureBuildRangeInfoKHR{.primitiveCount = input.primitive_count,
                                                       .primitiveOffset = input.element_offset,
                                                       .transformOffset = input.transform_offset};
    if (input.kind == PrimitiveKind::box) {
        geometry.geometryType = vk::GeometryTypeKHR::eAabbs;
        geometry.geometry.aabbs =
            vk::AccelerationStructureGeometryAabbsDataKHR{.data = {input.elements}, .stride = input.stride};
        return;
    }
    if (input.index_format != IndexFormat::none) {
        range.primitiveOffset = input.index_offset;
        range.firstVertex = input.element_offset / input.stride;
    }
    constexpr std::array index_types{vk::IndexType::eNoneKHR, vk::IndexType::eUint16, vk::IndexType::eUint32};
    geometry.geometry.triangles = vk::AccelerationStructureGeometryTrianglesDataKHR{
        .pNext = input.linkage ? add_linkage(*input.linkage, micromap_extension) : nullptr,
        .vertexFormat = to_vulkan_format(input.vertex_format),
        .vertexData = {input.elements},
        .vertexStride = input.stride,
        .maxVertex = range.firstVertex + std::max(input.vertex_count, 1U) - 1,
        .indexType = index_types[static_cast<std::size_t>(input.index_format)],
        .indexData = {input.indices},
        .transformData = {input.transform}};
}

vk::AccelerationStructureTypeKHR to_vulkan_type(gpu::StructureType type) {
    return type == gpu::StructureType::tlas ? vk::AccelerationStructureTypeKHR::eTopLevel
                                            : vk::AccelerationStructureTypeKHR::eBottomLevel;
}

BuildInfo::BuildInfo(const gpu::BuildInput& input, MicromapExtension micromap_extension)
    : info{.type = to_vulkan_type(input.type), .flags = get_build_flags(input)} {
    // Even a build with no geometry needs a pointer to its ranges.
    ranges.reserve(std::max<std::size_t>(input.geometries.size(), 1));
    for (const gpu::GeometryInput& geometry : input.geometries) add_geometry(geometry, micromap_extension);
    if (input.type == gpu::StructureType::tlas) {
        auto& instances = geometries_.emplace_back();
        instances.geometryType = vk::GeometryTypeKHR::eInstances;
        instances.geometry.instances = vk::AccelerationStructureGeometryInstancesDataKHR{.data = {input.instances}};
        ranges.push_back({.primitiveCount = input.instance_count});
    }
#ifdef VK_KHR_opacity_micromap
    if (input.type == gpu::StructureType::micromap_array) {
        const gpu::MicromapArrayInput& array = input.micromap_array;
        info.type = static_cast<vk::AccelerationStructureTypeKHR>(VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR);
        geometries_.push_back({.pNext = store_extension(VkAccelerationStructureGeometryMicromapDataKHR{
                                   .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_MICROMAP_DATA_KHR,
                                   .usageCountsCount = static_cast<std::uint32_t>(array.histogram.size()),
                                   .pUsageCounts = get_usage_counts<VkMicromapUsageKHR>(array.histogram),
                                   .data = array.data,
                                   .triangleArray = array.descriptors,
                                   .triangleArrayStride = sizeof(MicromapDescriptor)}),
                               .geometryType = static_cast<vk::GeometryTypeKHR>(VK_GEOMETRY_TYPE_MICROMAP_KHR)});
    }
#endif
    info.geometryCount = static_cast<std::uint32_t>(geometries_.size());
    info.pGeometries = geometries_.data();
}

}  // namespace rayfuzz::vulkan
