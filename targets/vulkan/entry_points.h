// Every Vulkan call goes through a wrapper that marks it as in progress and turns an error code into an exception.
#pragma once

#include <vulkan/vulkan_core.h>

namespace rayfuzz::vulkan {

/// Loads the Vulkan loader, and returns a vkGetInstanceProcAddr that resolves names to wrappers. A wrapper throws
/// DeviceLostError for VK_ERROR_DEVICE_LOST and TargetError for any other error code. A function that is not listed in
/// entry_points.cpp resolves to null. Throws TargetError if there is no loader.
PFN_vkGetInstanceProcAddr load_entry_points();

}  // namespace rayfuzz::vulkan
