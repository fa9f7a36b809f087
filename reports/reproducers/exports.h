// A reproducer in the form that a test suite takes. `data` is the template data of the Vulkan or D3D12 reproducer.
#pragma once

#include "reports/reproducers/template_data.h"

namespace rayfuzz::reproducers {

/// Returns a script for Amber, which the Vulkan CTS runs, or nothing if Amber would have to change the case.
std::optional<std::string> render_amber_script(const Case& scene, std::span<const shaders::ShaderSource> sources,
                                               Json data);

/// Returns a C function for the test suite of vkd3d-proton, or nothing if that suite's helpers cannot build the case.
std::optional<std::string> render_vkd3d_test(const Case& scene, std::span<const shaders::ShaderSource> sources,
                                             Json data);

}  // namespace rayfuzz::reproducers
