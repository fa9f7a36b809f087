// The fallback to the bundled lavapipe.
#include <filesystem>

#include "platform/files.h"
#include "platform/process.h"
#include "targets/gpu/driver_environment.h"
#include "targets/vulkan/context.h"
#include "targets/vulkan/vulkan.h"

namespace rayfuzz {
namespace {

namespace fs = std::filesystem;

/// Returns the manifest that `cmake --install` or conda installed, or else the one found at configure time.
std::optional<fs::path> find_bundled_lavapipe() {
    const fs::path executable_directory = get_executable_path().parent_path();
    for (const fs::path& manifest : {executable_directory / RAYFUZZ_INSTALLED_LAVAPIPE,
                                     executable_directory / "../share/vulkan/icd.d/lvp_icd." RAYFUZZ_PROCESSOR ".json",
                                     fs::path(RAYFUZZ_LAVAPIPE)}) {
        if (fs::is_regular_file(manifest)) return manifest.lexically_normal();
    }
    return std::nullopt;
}

// The query runs in a child process, because the system's drivers load library versions that conflict with those of the
// bundled lavapipe. A driver that crashes in the query counts as a GPU, so that opening the target reports the crash.
bool has_suitable_gpu(Api api) {
    return evaluate_in_forked_process([api] { return vulkan::Context::has_ray_tracing_gpu(api); }).value_or(true);
}

}  // namespace

std::string select_fallback_driver(Api api) {
    const std::optional<fs::path> manifest = find_bundled_lavapipe();
    if (!manifest || get_environment_variable("VK_DRIVER_FILES") || get_environment_variable("VK_ICD_FILENAMES") ||
        has_suitable_gpu(api))
        return "";
    gpu::select_vulkan_driver(manifest->string());
    return manifest->string();
}

}  // namespace rayfuzz
