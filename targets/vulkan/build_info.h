// Converts build inputs to Vulkan structures.
#pragma once

#include <bit>

#include "targets/vulkan/context.h"

namespace rayfuzz::vulkan {

/// `info` points into this object and into the input.
class BuildInfo {
public:
    /// `input` may be a micromap array only with the KHR extension.
    BuildInfo(const gpu::BuildInput& input, MicromapExtension micromap_extension);
    BuildInfo(BuildInfo&&) = default;

    vk::AccelerationStructureBuildGeometryInfoKHR info;
    std::vector<vk::AccelerationStructureBuildRangeInfoKHR> ranges;  ///< Empty for a micromap array.

private:
    void add_geometry(const gpu::GeometryInput& input, MicromapExtension micromap_extension);
    const void* add_linkage(const gpu::MicromapLinkageInput& linkage, MicromapExtension micromap_extension);

    /// Returns the address of a copy of `structure` that lives as long as this object.
    template <class T>
    const T* store_extension(const T& structure) {
        return static_cast<const T*>(extension_structures_.emplace_back(std::make_shared<T>(structure)).get());
    }

    std::vector<vk::AccelerationStructureGeometryKHR> geometries_;
    std::vector<std::shared_ptr<void>> extension_structures_;
};

/// `type` must not be `micromap_array`.
vk::AccelerationStructureTypeKHR to_vulkan_type(gpu::StructureType type);

inline vk::AccelerationStructureKHR get_structure_handle(const gpu::Structure& structure) {
    return std::bit_cast<vk::AccelerationStructureKHR>(structure.handle);
}

inline vk::MicromapEXT get_micromap_handle(const gpu::Structure& structure) {
    return std::bit_cast<vk::MicromapEXT>(structure.handle);
}

template <class Usage>
const Usage* get_usage_counts(std::span<const MicromapUsage> histogram) {
    static_assert(sizeof(Usage) == sizeof(MicromapUsage));
    return reinterpret_cast<const Usage*>(histogram.data());
}

}  // namespace rayfuzz::vulkan
