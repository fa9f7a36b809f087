// The environment of the Vulkan loader and its drivers, on which vkd3d-proton runs too.
#pragma once

#include <string>

namespace rayfuzz::gpu {

/// Sets defaults for the environment variables that lavapipe needs in a worker process.
void set_lavapipe_defaults();

/// Restricts the Vulkan loader to the driver of the ICD file `manifest`. Throws TargetError if there is no such file.
void select_vulkan_driver(const std::string& manifest);

}  // namespace rayfuzz::gpu
