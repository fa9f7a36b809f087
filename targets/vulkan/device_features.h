// Selects the extensions and features with which a device is created.
#pragma once

#include <map>

#include <vulkan/vulkan_raii.hpp>

#include "targets/gpu/device.h"

namespace rayfuzz::vulkan {

enum class MicromapExtension : std::uint8_t { none, ext, khr };

/// What a device can do with the enabled features.
struct DeviceSupport {
    gpu::ProgramSupport programs;
    MicromapExtension micromap_extension = MicromapExtension::none;
    std::uint32_t max_micromap_level = rayfuzz::max_micromap_level;
    bool has_8_bit_micromap_indices = false;
    bool has_hit_kind_from_query = false;  ///< Revision 2 of the EXT reordering extension adds this operand.
    bool has_null_descriptors = false;
    bool has_indirect_dispatch = false;
};

template <class Properties>
Properties query_properties(const vk::raii::PhysicalDevice& physical, Properties properties = {}) {
    VkPhysicalDeviceProperties2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &properties};
    physical.getDispatcher()->vkGetPhysicalDeviceProperties2(*physical, &head);
    return properties;
}

/// Enables every feature that a case can use and that the device has.
class DeviceFeatures {
public:
    /// `physical` must have Vulkan 1.2. It is treated as if it lacked `disabled_extensions`.
    DeviceFeatures(const vk::raii::PhysicalDevice& physical, std::span<const std::string> disabled_extensions);

    /// Returns the name of an extension or feature that `api` needs and the device lacks.
    std::optional<std::string> find_missing_requirement(Api api) const;

    const DeviceSupport& get_support() const { return support_; }
    /// Returns the `pNext` chain for `vkCreateDevice`.
    const void* get_chain() const { return chain_; }
    const std::vector<const char*>& get_extensions() const { return enabled_extensions_; }

private:
    /// Enables all of `names` if the device has them all.
    bool enable_extensions(std::initializer_list<const char*> names);
    /// Returns `features` as the device fills it in, or unchanged if the device lacks one of `extensions`.
    template <class Features>
    Features query_features(std::initializer_list<const char*> extensions, Features features = {}) const;
    template <class Features>
    void add_to_chain(Features features);
    /// Enables one member of `features`, and `extensions`, if the device supports it.
    template <class Features>
    bool enable_feature(vk::Bool32 Features::* member, std::initializer_list<const char*> extensions,
                        Features features = {});

    void enable_core_features();
    void enable_ray_tracing();
    void enable_hit_objects();
    void enable_micromaps();
    void add_shader_feature(shaders::ShaderFeature feature, bool is_supported);

    const vk::raii::PhysicalDevice& physical_;
    std::map<std::string, std::uint32_t, std::less<>> available_extensions_;  ///< With their revisions.
    std::vector<const char*> enabled_extensions_;
    std::vector<std::shared_ptr<void>> chain_structures_;
    void* chain_ = nullptr;
    DeviceSupport support_;
};

}  // namespace rayfuzz::vulkan
