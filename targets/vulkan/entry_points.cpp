#include "targets/vulkan/entry_points.h"

#include <fmt/format.h>
#include <vulkan/vulkan.hpp>

#include "platform/core/api_call.h"
#include "platform/core/dynamic_library.h"
#include "platform/core/operating_system.h"
#include "targets/target.h"

namespace rayfuzz::vulkan {
namespace {

/// The loader's functions dispatch on their first argument, so one pointer is valid for every instance and device.
struct EntryPoint {
    const char* name;
    PFN_vkVoidFunction wrapper;
    PFN_vkVoidFunction* loader_function;
};

void require_no_error(VkResult result, const char* function_name) {
    if (result >= VK_SUCCESS) return;
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        throw TargetError("the Vulkan loader found no driver that it could load; VK_LOADER_DEBUG=error says why");
    const std::string message = fmt::format("{} failed with {}", function_name, vk::to_string(vk::Result{result}));
    if (result == VK_ERROR_DEVICE_LOST) throw DeviceLostError(message);
    throw TargetError(message);
}

/// `GetName` is a distinct type for each function, so functions with the same signature get separate instantiations.
template <class GetName, class FunctionPointer>
struct Wrapper;

template <class GetName, class Result, class... Arguments>
struct Wrapper<GetName, Result(VKAPI_PTR*)(Arguments...)> {
    static inline PFN_vkVoidFunction loader_function = nullptr;

    static Result VKAPI_CALL call(Arguments... arguments) {
        const ApiCallScope scope(GetName{}());
        const auto function = reinterpret_cast<Result(VKAPI_PTR*)(Arguments...)>(loader_function);
        if constexpr (std::is_same_v<Result, VkResult>) {
            const VkResult result = function(arguments...);
            require_no_error(result, GetName{}());
            return result;
        } else {
            return function(arguments...);
        }
    }
};

template <class FunctionPointer, class GetName>
EntryPoint make_entry_point(GetName get_name) {
    using FunctionWrapper = Wrapper<GetName, FunctionPointer>;
    return {get_name(), reinterpret_cast<PFN_vkVoidFunction>(&FunctionWrapper::call),
            &FunctionWrapper::loader_function};
}

#define RAYFUZZ_ENTRY_POINT(name) make_entry_point<PFN_##name>([] { return #name; })

const std::array entry_points{
    RAYFUZZ_ENTRY_POINT(vkAllocateCommandBuffers),
    RAYFUZZ_ENTRY_POINT(vkAllocateDescriptorSets),
    RAYFUZZ_ENTRY_POINT(vkAllocateMemory),
    RAYFUZZ_ENTRY_POINT(vkBeginCommandBuffer),
    RAYFUZZ_ENTRY_POINT(vkBindBufferMemory),
    RAYFUZZ_ENTRY_POINT(vkCmdBeginRenderPass),
    RAYFUZZ_ENTRY_POINT(vkCmdBindDescriptorSets),
    RAYFUZZ_ENTRY_POINT(vkCmdBindPipeline),
    RAYFUZZ_ENTRY_POINT(vkCmdBuildAccelerationStructuresKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdBuildMicromapsEXT),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyAccelerationStructureKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyAccelerationStructureToMemoryKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyBuffer),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyMemoryToAccelerationStructureKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyMemoryToMicromapEXT),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyMicromapEXT),
    RAYFUZZ_ENTRY_POINT(vkCmdCopyMicromapToMemoryEXT),
    RAYFUZZ_ENTRY_POINT(vkCmdDispatch),
    RAYFUZZ_ENTRY_POINT(vkCmdDraw),
    RAYFUZZ_ENTRY_POINT(vkCmdEndRenderPass),
    RAYFUZZ_ENTRY_POINT(vkCmdFillBuffer),
    RAYFUZZ_ENTRY_POINT(vkCmdPipelineBarrier),
    RAYFUZZ_ENTRY_POINT(vkCmdPushConstants),
    RAYFUZZ_ENTRY_POINT(vkCmdPushDescriptorSetKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdResetQueryPool),
    RAYFUZZ_ENTRY_POINT(vkCmdSetRayTracingPipelineStackSizeKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdSetScissor),
    RAYFUZZ_ENTRY_POINT(vkCmdSetViewport),
    RAYFUZZ_ENTRY_POINT(vkCmdTraceRaysIndirectKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdTraceRaysKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdWriteAccelerationStructuresPropertiesKHR),
    RAYFUZZ_ENTRY_POINT(vkCmdWriteMicromapsPropertiesEXT),
    RAYFUZZ_ENTRY_POINT(vkCmdWriteTimestamp),
    RAYFUZZ_ENTRY_POINT(vkCreateAccelerationStructureKHR),
    RAYFUZZ_ENTRY_POINT(vkCreateBuffer),
    RAYFUZZ_ENTRY_POINT(vkCreateCommandPool),
    RAYFUZZ_ENTRY_POINT(vkCreateComputePipelines),
    RAYFUZZ_ENTRY_POINT(vkCreateDebugUtilsMessengerEXT),
    RAYFUZZ_ENTRY_POINT(vkCreateDescriptorPool),
    RAYFUZZ_ENTRY_POINT(vkCreateDescriptorSetLayout),
    RAYFUZZ_ENTRY_POINT(vkCreateDevice),
    RAYFUZZ_ENTRY_POINT(vkCreateFence),
    RAYFUZZ_ENTRY_POINT(vkCreateFramebuffer),
    RAYFUZZ_ENTRY_POINT(vkCreateGraphicsPipelines),
    RAYFUZZ_ENTRY_POINT(vkCreateInstance),
    RAYFUZZ_ENTRY_POINT(vkCreateMicromapEXT),
    RAYFUZZ_ENTRY_POINT(vkCreatePipelineLayout),
    RAYFUZZ_ENTRY_POINT(vkCreateQueryPool),
    RAYFUZZ_ENTRY_POINT(vkCreateRayTracingPipelinesKHR),
    RAYFUZZ_ENTRY_POINT(vkCreateRenderPass),
    RAYFUZZ_ENTRY_POINT(vkCreateShaderModule),
    RAYFUZZ_ENTRY_POINT(vkDestroyAccelerationStructureKHR),
    RAYFUZZ_ENTRY_POINT(vkDestroyBuffer),
    RAYFUZZ_ENTRY_POINT(vkDestroyCommandPool),
    RAYFUZZ_ENTRY_POINT(vkDestroyDebugUtilsMessengerEXT),
    RAYFUZZ_ENTRY_POINT(vkDestroyDescriptorPool),
    RAYFUZZ_ENTRY_POINT(vkDestroyDescriptorSetLayout),
    RAYFUZZ_ENTRY_POINT(vkDestroyDevice),
    RAYFUZZ_ENTRY_POINT(vkDestroyFence),
    RAYFUZZ_ENTRY_POINT(vkDestroyFramebuffer),
    RAYFUZZ_ENTRY_POINT(vkDestroyInstance),
    RAYFUZZ_ENTRY_POINT(vkDestroyMicromapEXT),
    RAYFUZZ_ENTRY_POINT(vkDestroyPipeline),
    RAYFUZZ_ENTRY_POINT(vkDestroyPipelineLayout),
    RAYFUZZ_ENTRY_POINT(vkDestroyQueryPool),
    RAYFUZZ_ENTRY_POINT(vkDestroyRenderPass),
    RAYFUZZ_ENTRY_POINT(vkDestroyShaderModule),
    RAYFUZZ_ENTRY_POINT(vkEndCommandBuffer),
    RAYFUZZ_ENTRY_POINT(vkEnumerateDeviceExtensionProperties),
    RAYFUZZ_ENTRY_POINT(vkEnumeratePhysicalDevices),
    RAYFUZZ_ENTRY_POINT(vkFreeCommandBuffers),
    RAYFUZZ_ENTRY_POINT(vkFreeDescriptorSets),
    RAYFUZZ_ENTRY_POINT(vkFreeMemory),
    RAYFUZZ_ENTRY_POINT(vkGetAccelerationStructureBuildSizesKHR),
    RAYFUZZ_ENTRY_POINT(vkGetAccelerationStructureDeviceAddressKHR),
    RAYFUZZ_ENTRY_POINT(vkGetBufferDeviceAddress),
    RAYFUZZ_ENTRY_POINT(vkGetBufferMemoryRequirements),
    RAYFUZZ_ENTRY_POINT(vkGetDeviceQueue),
    RAYFUZZ_ENTRY_POINT(vkGetMicromapBuildSizesEXT),
    RAYFUZZ_ENTRY_POINT(vkGetPhysicalDeviceFeatures2),
    RAYFUZZ_ENTRY_POINT(vkGetPhysicalDeviceFormatProperties),
    RAYFUZZ_ENTRY_POINT(vkGetPhysicalDeviceMemoryProperties),
    RAYFUZZ_ENTRY_POINT(vkGetPhysicalDeviceProperties),
    RAYFUZZ_ENTRY_POINT(vkGetPhysicalDeviceProperties2),
    RAYFUZZ_ENTRY_POINT(vkGetPhysicalDeviceQueueFamilyProperties),
    RAYFUZZ_ENTRY_POINT(vkGetQueryPoolResults),
    RAYFUZZ_ENTRY_POINT(vkGetRayTracingShaderGroupHandlesKHR),
    RAYFUZZ_ENTRY_POINT(vkGetRayTracingShaderGroupStackSizeKHR),
    RAYFUZZ_ENTRY_POINT(vkMapMemory),
    RAYFUZZ_ENTRY_POINT(vkQueueSubmit),
    RAYFUZZ_ENTRY_POINT(vkResetCommandPool),
    RAYFUZZ_ENTRY_POINT(vkResetDescriptorPool),
    RAYFUZZ_ENTRY_POINT(vkResetFences),
    RAYFUZZ_ENTRY_POINT(vkUpdateDescriptorSets),
    RAYFUZZ_ENTRY_POINT(vkWaitForFences),
#ifdef VK_KHR_opacity_micromap
    RAYFUZZ_ENTRY_POINT(vkCreateAccelerationStructure2KHR),
#endif
};

#undef RAYFUZZ_ENTRY_POINT

PFN_vkGetInstanceProcAddr get_loader_function = nullptr;

const EntryPoint* find_entry_point(std::string_view name) {
    const auto* found = std::ranges::find(entry_points, name, &EntryPoint::name);
    return found == entry_points.end() ? nullptr : found;
}

void resolve_entry_point(VkInstance instance, const EntryPoint& entry_point) {
    if (const PFN_vkVoidFunction function = get_loader_function(instance, entry_point.name))
        *entry_point.loader_function = function;
}

PFN_vkVoidFunction VKAPI_CALL get_device_wrapper(VkDevice /*device*/, const char* name) {
    if (std::string_view(name) == "vkGetDeviceProcAddr")
        return reinterpret_cast<PFN_vkVoidFunction>(&get_device_wrapper);
    const EntryPoint* entry_point = find_entry_point(name);
    return entry_point != nullptr && *entry_point->loader_function != nullptr ? entry_point->wrapper : nullptr;
}

PFN_vkVoidFunction VKAPI_CALL get_instance_wrapper(VkInstance instance, const char* name) {
    // Vulkan-Hpp asks for vkGetDeviceProcAddr once for each instance, which is when the device functions are resolved.
    if (std::string_view(name) == "vkGetDeviceProcAddr") {
        for (const EntryPoint& entry_point : entry_points) resolve_entry_point(instance, entry_point);
    } else if (const EntryPoint* entry_point = find_entry_point(name)) {
        resolve_entry_point(instance, *entry_point);
    }
    return get_device_wrapper(nullptr, name);
}

}  // namespace

PFN_vkGetInstanceProcAddr load_entry_points() {
    const std::string loader_name = is_windows ? "vulkan-1.dll" : "libvulkan.so.1";
    const std::optional<DynamicLibrary> loader = DynamicLibrary::load(loader_name);
    if (!loader) throw TargetError("cannot load the Vulkan loader: " + DynamicLibrary::get_load_error());
    get_loader_function = loader->find_function<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
    if (get_loader_function == nullptr) throw TargetError(loader_name + " does not export vkGetInstanceProcAddr");
    return get_instance_wrapper;
}

}  // namespace rayfuzz::vulkan
