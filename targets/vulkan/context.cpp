#include "targets/vulkan/context.h"

#include <fmt/format.h>

#include "platform/core/environment.h"
#include "targets/gpu/adapter_selection.h"
#include "targets/gpu/device.h"
#include "targets/gpu/driver_environment.h"
#include "targets/validation_layer.h"
#include "targets/vulkan/vulkan.h"

namespace rayfuzz::vulkan {
namespace {

std::optional<std::string> find_missing_requirement(const vk::raii::PhysicalDevice& physical,
                                                    const Settings& settings) {
    if (physical.getProperties().apiVersion < VK_API_VERSION_1_2) return "Vulkan 1.2";
    return DeviceFeatures(physical, settings.disabled_extensions).find_missing_requirement(settings.api);
}

/// Returns the first family that supports compute, and graphics too if one does.
std::uint32_t select_queue_family(std::span<const vk::QueueFamilyProperties> families) {
    using enum vk::QueueFlagBits;
    for (const vk::QueueFlags flags : {eCompute | eGraphics, vk::QueueFlags(eCompute)}) {
        for (std::uint32_t i = 0; i < families.size(); ++i) {
            if ((families[i].queueFlags & flags) == flags) return i;
        }
    }
    throw TargetError("the device has no compute queue");
}

vk::Bool32 VKAPI_PTR record_debug_message(vk::DebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                          vk::DebugUtilsMessageTypeFlagsEXT /*type*/,
                                          const vk::DebugUtilsMessengerCallbackDataEXT* data, void* debug_messages) {
    // Version 1.4.341 of the layer inverts this check: it reports the null micromap index buffer that the rule demands.
    if (data->pMessageIdName != nullptr && std::string_view(data->pMessageIdName).ends_with("-pInfos-10904") &&
        std::string_view(data->pMessage).find("is 0x0 ") != std::string_view::npos)
        return vk::False;
    // The supervisor reports stderr, so the message is also seen if the invalid call then fails or crashes.
    std::fprintf(stderr, "%s\n", data->pMessage);
    static_cast<std::vector<std::string>*>(debug_messages)->emplace_back(data->pMessage);
    return vk::False;
}

gpu::AdapterKind get_adapter_kind(const vk::raii::PhysicalDevice& physical) {
    switch (physical.getProperties().deviceType) {
        case vk::PhysicalDeviceType::eDiscreteGpu: return gpu::AdapterKind::discrete;
        case vk::PhysicalDeviceType::eCpu: return gpu::AdapterKind::software;
        default: return gpu::AdapterKind::integrated;
    }
}

bool is_gpu(const vk::raii::PhysicalDevice& physical) {
    return get_adapter_kind(physical) != gpu::AdapterKind::software;
}

}  // namespace

vk::Format to_vulkan_format(VertexFormat format) {
    using enum vk::Format;
    constexpr std::array<vk::Format, vertex_format_count> formats = {
        eR32G32B32Sfloat, eR32G32Sfloat,      eR16G16B16A16Sfloat, eR16G16Sfloat,           eR16G16B16A16Snorm,
        eR16G16Snorm,     eR16G16B16A16Unorm, eR16G16Unorm,        eA2B10G10R10UnormPack32, eR8G8B8A8Unorm,
        eR8G8Unorm,       eR8G8B8A8Snorm,     eR8G8Snorm};
    return formats[static_cast<std::size_t>(format)];
}

Context::Context(const Settings& settings) {
    if (settings.driver) gpu::select_vulkan_driver(*settings.driver);
    const std::string fallback = settings.device ? "" : select_fallback_driver(settings.api);
    create_instance(settings);
    if (const std::optional<std::string> error_message = select_device(settings)) throw TargetError(*error_message);
    create_device(settings);
    fill_target_info(settings.api);
    info.fallback_driver = fallback;
}

bool Context::has_ray_tracing_gpu(Api api) {
    try {
        Context context;
        context.create_instance({});
        return !context.select_device({.api = api}) && is_gpu(context.physical);
    } catch (const std::exception&) {
        return false;
    }
}

void Context::create_instance(const Settings& settings) {
    const vk::ApplicationInfo application{.pApplicationName = "rayfuzz", .apiVersion = VK_API_VERSION_1_2};
    if (!settings.validate) {
        instance = loader.createInstance({.pApplicationInfo = &application});
        return;
    }
    set_default_environment_variable("VK_ADD_LAYER_PATH", RAYFUZZ_LAYERS);
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const vk::Bool32 enabled = vk::True;
    const std::array layer_settings{
        vk::LayerSettingEXT{layer, "validate_sync", vk::LayerSettingTypeEXT::eBool32, 1, &enabled},
        vk::LayerSettingEXT{layer, "syncval_shader_accesses_heuristic", vk::LayerSettingTypeEXT::eBool32, 1, &enabled}};
    const vk::LayerSettingsCreateInfoEXT synchronization{.settingCount = layer_settings.size(),
                                                         .pSettings = layer_settings.data()};
    instance = loader.createInstance({.pNext = &synchronization,
                                      .pApplicationInfo = &application,
                                      .enabledLayerCount = 1,
                                      .ppEnabledLayerNames = &layer,
                                      .enabledExtensionCount = 1,
                                      .ppEnabledExtensionNames = &extension});
    using enum vk::DebugUtilsMessageSeverityFlagBitsEXT;
    messenger = instance.createDebugUtilsMessengerEXT({.messageSeverity = eError | eWarning,
                                                       .messageType = vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation,
                                                       .pfnUserCallback = record_debug_message,
                                                       .pUserData = &debug_messages});
}

std::optional<std::string> Context::select_device(const Settings& settings) {
    std::vector<vk::raii::PhysicalDevice> devices = instance.enumeratePhysicalDevices();
    if (settings.device) {
        if (*settings.device >= devices.size())
            return fmt::format("there is no Vulkan device {}; the loader lists {}", *settings.device, devices.size());
        devices = {devices[*settings.device]};
    }
    std::vector<gpu::AdapterKind> kinds(devices.size());
    std::ranges::transform(devices, kinds.begin(), get_adapter_kind);
    std::string reasons;
    for (const std::size_t index : gpu::rank_adapters(kinds)) {
        const vk::raii::PhysicalDevice& candidate = devices[index];
        const std::optional<std::string> missing_requirement = find_missing_requirement(candidate, settings);
        if (!missing_requirement) {
            physical = candidate;
            return std::nullopt;
        }
        reasons += fmt::format("{}{} lacks {}", reasons.empty() ? "" : "; ",
                               candidate.getProperties().deviceName.data(), *missing_requirement);
    }
    return reasons.empty() ? "the Vulkan loader lists no device" : reasons;
}

void Context::create_device(const Settings& settings) {
    const std::vector<vk::QueueFamilyProperties> families = physical.getQueueFamilyProperties();
    queue_family = select_queue_family(families);
    timestamp_bit_count = families[queue_family].timestampValidBits;

    const DeviceFeatures features(physical, settings.disabled_extensions);
    support = features.get_support();
    const std::vector<const char*>& extensions = features.get_extensions();
    const float priority = 1;
    const vk::DeviceQueueCreateInfo queue{
        .queueFamilyIndex = queue_family, .queueCount = 1, .pQueuePriorities = &priority};
    device = physical.createDevice({.pNext = features.get_chain(),
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                    .ppEnabledExtensionNames = extensions.data()});
}

void Context::fill_target_info(Api api) {
    const vk::PhysicalDeviceProperties properties = physical.getProperties();
    const auto driver = query_properties<vk::PhysicalDeviceDriverProperties>(physical);
    const auto identifiers = query_properties<vk::PhysicalDeviceIDProperties>(physical);
    info = {.device = properties.deviceName.data(),
            .driver = fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data()),
            .implementation = fmt::format("vendor {:#x}", properties.vendorID),
            .capabilities = Capabilities::of({.profile = Profile::vulkan, .api = api}),
            .batch_scene_count = gpu::get_batch_scene_count(!is_gpu(physical)),
            .device_id = gpu::format_device_id(std::as_bytes(std::span(identifiers.deviceUUID.data(), vk::UuidSize))),
            .is_hardware = is_gpu(physical)};

    Capabilities& capabilities = info.capabilities;
    capabilities.max_subdivision_level = support.max_micromap_level;
    if (!support.has_8_bit_micromap_indices) capabilities.refused.add(Feature::micromap_8_bit_indices);
    for (const VertexFormat format : VertexFormats::all().values()) {
        if (!(physical.getFormatProperties(to_vulkan_format(format)).bufferFeatures &
              vk::FormatFeatureFlagBits::eAccelerationStructureVertexBufferKHR)) {
            capabilities.vertex_formats.remove(format);
        }
    }
    if (!support.has_null_descriptors) capabilities.refused.add(Feature::null_tlas);
    if (api == Api::query) return;

    capabilities.refused.add(Feature::partial_any_hit);
    if (!support.programs.has_libraries) capabilities.refused.add(Feature::library);
    if (support.programs.max_recursion_depth < 2) capabilities.refused.add(Feature::deep_program);
    if (!support.has_hit_kind_from_query)
        capabilities.refused.add(get_feature(TransformationType::hit_object_from_query));
    if (!support.has_indirect_dispatch) capabilities.refused.add(Feature::indirect_dispatch);
}

void Context::require_no_debug_messages() const {
    if (!debug_messages.empty())
        throw TargetError("the validation layer reports: " + debug_messages.front(), validation_layer_call);
}

}  // namespace rayfuzz::vulkan
