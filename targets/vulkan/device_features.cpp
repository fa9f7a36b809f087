#include "targets/vulkan/device_features.h"

namespace rayfuzz::vulkan {

using shaders::ShaderFeature;

template <class Features>
Features DeviceFeatures::query_features(std::initializer_list<const char*> extensions, Features features) const {
    if (std::ranges::all_of(extensions, [&](const char* name) { return available_extensions_.contains(name); })) {
        VkPhysicalDeviceFeatures2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &features};
        physical_.getDispatcher()->vkGetPhysicalDeviceFeatures2(*physical_, &head);
    }
    return features;
}

template <class Features>
void DeviceFeatures::add_to_chain(Features features) {
    features.pNext = chain_;
    chain_ = chain_structures_.emplace_back(std::make_shared<Features>(features)).get();
}

template <class Features>
bool DeviceFeatures::enable_feature(vk::Bool32 Features::* member, std::initializer_list<const char*> extensions,
                                    Features features) {
    if (query_features(extensions, features).*member == vk::False) return false;
    features.*member = vk::True;
    add_to_chain(features);
    return enable_extensions(extensions);
}

DeviceFeatures::DeviceFeatures(const vk::raii::PhysicalDevice& physical,
                               std::span<const std::string> disabled_extensions)
    : physical_(physical) {
    for (const vk::ExtensionProperties& extension : physical.enumerateDeviceExtensionProperties())
        available_extensions_.emplace(extension.extensionName.data(), extension.specVersion);
    for (const std::string& name : disabled_extensions) available_extensions_.erase(name);
    if (!enable_feature(&vk::PhysicalDeviceAccelerationStructureFeaturesKHR::accelerationStructure,
                        {vk::KHRAccelerationStructureExtensionName, vk::KHRDeferredHostOperationsExtensionName}))
        return;
    enable_ray_tracing();
    enable_core_features();
    enable_hit_objects();
    enable_micromaps();
    support_.has_null_descriptors =
        enable_feature(&vk::PhysicalDeviceRobustness2FeaturesEXT::nullDescriptor, {vk::EXTRobustness2ExtensionName});
    support_.programs.has_root_descriptors = enable_extensions({vk::KHRPushDescriptorExtensionName});
}

std::optional<std::string> DeviceFeatures::find_missing_requirement(Api api) const {
    if (support_.programs.shader_features.has(api == Api::query ? ShaderFeature::ray_query
                                                                : ShaderFeature::ray_pipeline))
        return std::nullopt;
    const char* api_extension =
        api == Api::query ? vk::KHRRayQueryExtensionName : vk::KHRRayTracingPipelineExtensionName;
    for (const char* name :
         {vk::KHRAccelerationStructureExtensionName, vk::KHRDeferredHostOperationsExtensionName, api_extension}) {
        if (!available_extensions_.contains(name)) return name;
    }
    return api == Api::query ? "rayQuery" : "rayTraversalPrimitiveCulling";
}

bool DeviceFeatures::enable_extensions(std::initializer_list<const char*> names) {
    if (!std::ranges::all_of(names, [&](const char* name) { return available_extensions_.contains(name); }))
        return false;
    for (const char* name : names) {
        if (std::ranges::count(enabled_extensions_, std::string_view(name)) == 0) enabled_extensions_.push_back(name);
    }
    return true;
}

void DeviceFeatures::add_shader_feature(ShaderFeature feature, bool is_supported) {
    if (is_supported) support_.programs.shader_features.add(feature);
}

void DeviceFeatures::enable_ray_tracing() {
    const auto pipeline =
        query_features<vk::PhysicalDeviceRayTracingPipelineFeaturesKHR>({vk::KHRRayTracingPipelineExtensionName});
    if (pipeline.rayTraversalPrimitiveCulling == vk::True) {
        enable_extensions({vk::KHRRayTracingPipelineExtensionName});
        add_to_chain(vk::PhysicalDeviceRayTracingPipelineFeaturesKHR{
            .rayTracingPipeline = vk::True,
            .rayTracingPipelineTraceRaysIndirect = pipeline.rayTracingPipelineTraceRaysIndirect,
            .rayTraversalPrimitiveCulling = vk::True});
        add_shader_feature(ShaderFeature::ray_pipeline, true);
        support_.has_indirect_dispatch = pipeline.rayTracingPipelineTraceRaysIndirect == vk::True;
        support_.programs.max_recursion_depth =
            query_properties<vk::PhysicalDeviceRayTracingPipelinePropertiesKHR>(physical_).maxRayRecursionDepth;
        support_.programs.has_libraries = enable_extensions({vk::KHRPipelineLibraryExtensionName});
    }
    add_shader_feature(ShaderFeature::geometry_index, true);
    add_shader_feature(ShaderFeature::ray_query, enable_feature(&vk::PhysicalDeviceRayQueryFeaturesKHR::rayQuery,
                                                                {vk::KHRRayQueryExtensionName}));
    add_shader_feature(ShaderFeature::position_fetch,
                       enable_feature(&vk::PhysicalDeviceRayTracingPositionFetchFeaturesKHR::rayTracingPositionFetch,
                                      {vk::KHRRayTracingPositionFetchExtensionName}));
}

void DeviceFeatures::enable_core_features() {
    const vk::PhysicalDeviceFeatures core = physical_.getFeatures2().features;
    const auto core_1_1 = query_features<vk::PhysicalDeviceVulkan11Features>({});
    const auto core_1_2 = query_features<vk::PhysicalDeviceVulkan12Features>({});
    add_to_chain(vk::PhysicalDeviceVulkan11Features{
        .storageBuffer16BitAccess = core_1_1.storageBuffer16BitAccess,
        .uniformAndStorageBuffer16BitAccess = core_1_1.uniformAndStorageBuffer16BitAccess});
    // DXC uses the memory model in intersection shaders. With it, the log's atomics need the device scope.
    const vk::Bool32 has_memory_model = core_1_2.vulkanMemoryModel & core_1_2.vulkanMemoryModelDeviceScope;
    add_to_chain(vk::PhysicalDeviceVulkan12Features{.shaderFloat16 = core_1_2.shaderFloat16,
                                                    .scalarBlockLayout = core_1_2.scalarBlockLayout,
                                                    .bufferDeviceAddress = vk::True,
                                                    .vulkanMemoryModel = has_memory_model,
                                                    .vulkanMemoryModelDeviceScope = has_memory_model});
    add_to_chain(
        vk::PhysicalDeviceFeatures2{.features = {.vertexPipelineStoresAndAtomics = core.vertexPipelineStoresAndAtomics,
                                                 .fragmentStoresAndAtomics = core.fragmentStoresAndAtomics,
                                                 .shaderFloat64 = core.shaderFloat64,
                                                 .shaderInt64 = core.shaderInt64,
                                                 .shaderInt16 = core.shaderInt16}});
    const bool has_16_bit_storage = core_1_1.storageBuffer16BitAccess == vk::True;
    add_shader_feature(ShaderFeature::int16, has_16_bit_storage && core.shaderInt16 == vk::True);
    add_shader_feature(ShaderFeature::float16, has_16_bit_storage && core_1_2.shaderFloat16 == vk::True);
    add_shader_feature(ShaderFeature::int64, core.shaderInt64 == vk::True);
    add_shader_feature(ShaderFeature::float64, core.shaderFloat64 == vk::True);

    const bool has_graphics_queue =
        std::ranges::any_of(physical_.getQueueFamilyProperties(), [](const vk::QueueFamilyProperties& family) {
            return static_cast<bool>(family.queueFlags & vk::QueueFlagBits::eGraphics);
        });
    add_shader_feature(ShaderFeature::vertex_stores,
                       has_graphics_queue && core.vertexPipelineStoresAndAtomics == vk::True);
    add_shader_feature(ShaderFeature::fragment_stores, has_graphics_queue && core.fragmentStoresAndAtomics == vk::True);
}

void DeviceFeatures::enable_hit_objects() {
    if (!support_.programs.shader_features.has(ShaderFeature::ray_pipeline)) return;
#ifdef VK_EXT_ray_tracing_invocation_reorder
    if (enable_feature(&vk::PhysicalDeviceRayTracingInvocationReorderFeaturesEXT::rayTracingInvocationReorder,
                       {vk::EXTRayTracingInvocationReorderExtensionName})) {
        support_.programs.shader_features |= {ShaderFeature::hit_objects, ShaderFeature::hit_objects_ext};
        support_.has_hit_kind_from_query =
            available_extensions_.at(vk::EXTRayTracingInvocationReorderExtensionName) >= 2;
        return;
    }
#endif
    add_shader_feature(
        ShaderFeature::hit_objects,
        enable_feature(&vk::PhysicalDeviceRayTracingInvocationReorderFeaturesNV::rayTracingInvocationReorder,
                       {vk::NVRayTracingInvocationReorderExtensionName}));
}

void DeviceFeatures::enable_micromaps() {
    const auto select_extension = [&](MicromapExtension extension, const auto& limits) {
        support_.micromap_extension = extension;
        support_.max_micromap_level = std::min(
            {max_micromap_level, limits.maxOpacity2StateSubdivisionLevel, limits.maxOpacity4StateSubdivisionLevel});
        add_shader_feature(ShaderFeature::micromaps, true);
    };
#ifdef VK_KHR_opacity_micromap
    if (enable_feature(&VkPhysicalDeviceOpacityMicromapFeaturesKHR::micromap,
                       {VK_KHR_OPACITY_MICROMAP_EXTENSION_NAME, VK_KHR_DEVICE_ADDRESS_COMMANDS_EXTENSION_NAME,
                        vk::KHRSynchronization2ExtensionName, vk::EXTExtendedDynamicStateExtensionName},
                       {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_KHR})) {
        enable_feature(&VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR::deviceAddressCommands, {},
                       {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR});
        support_.has_8_bit_micromap_indices = enable_feature(
            &vk::PhysicalDeviceIndexTypeUint8FeaturesKHR::indexTypeUint8, {vk::KHRIndexTypeUint8ExtensionName});
        add_shader_feature(ShaderFeature::micromap_query_mode, true);
        select_extension(MicromapExtension::khr,
                         query_properties<VkPhysicalDeviceOpacityMicromapPropertiesKHR>(
                             physical_, {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_KHR}));
        return;
    }
#endif
    if (enable_feature(&vk::PhysicalDeviceOpacityMicromapFeaturesEXT::micromap,
                       {vk::EXTOpacityMicromapExtensionName, vk::KHRSynchronization2ExtensionName}))
        select_extension(MicromapExtension::ext,
                         query_properties<vk::PhysicalDeviceOpacityMicromapPropertiesEXT>(physical_));
}

}  // namespace rayfuzz::vulkan
