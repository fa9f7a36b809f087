#include "targets/gpu/driver_environment.h"

#include <filesystem>

#include "platform/core/environment.h"
#include "targets/target.h"

namespace rayfuzz::gpu {

void set_lavapipe_defaults() {
    // Each worker is one job, and dispatching small builds to a thread pool costs more than it saves.
    set_default_environment_variable("LP_NUM_THREADS", "0");
    // Mesa 25 crashes if this variable is unset.
    set_default_environment_variable("XDG_RUNTIME_DIR", std::filesystem::temp_directory_path().string());
}

void select_vulkan_driver(const std::string& manifest) {
    if (!std::filesystem::exists(manifest)) throw TargetError("there is no driver manifest at " + manifest);
    for (const char* variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"}) set_environment_variable(variable, manifest);
}

}  // namespace rayfuzz::gpu
