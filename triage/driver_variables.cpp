#include "triage/driver_variables.h"

#include <fmt/format.h>

#include "platform/core/environment.h"

namespace rayfuzz {

std::vector<std::string> get_driver_variables() {
    std::vector<std::string> assignments;
    for (const char* name : {"ACO_DEBUG",
                             "AMDGPU_GPU_ID",
                             "ANV_DEBUG",
                             "FD_GPU_ID",
                             "GALLIVM_DEBUG",
                             "GALLIVM_PERF",
                             "INTEL_DEBUG",
                             "IR3_SHADER_DEBUG",
                             "LP_DEBUG",
                             "LP_NATIVE_VECTOR_WIDTH",
                             "NAK_DEBUG",
                             "NIR_DEBUG",
                             "NVK_DEBUG",
                             "RADV_DEBUG",
                             "RADV_EXPERIMENTAL",
                             "RADV_PERFTEST",
                             "TU_DEBUG",
                             "VKD3D_CONFIG",
                             "VKD3D_DISABLE_EXTENSIONS",
                             "VKD3D_SHADER_MODEL"}) {
        if (const std::optional<std::string> value = get_environment_variable(name))
            assignments.push_back(fmt::format("{}={}", name, *value));
    }
    return assignments;
}

}  // namespace rayfuzz
