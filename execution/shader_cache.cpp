#include "execution/shader_cache.h"

#include <algorithm>
#include <array>

#include "base/names.h"
#include "platform/core/environment.h"
#include "platform/temporary_directory.h"
#include "shaders/compilers/binary_cache.h"

namespace rayfuzz {
namespace {

constexpr const char* disable_variable = "MESA_SHADER_CACHE_DISABLE";

/// Returns nothing if no temporary directory can be created, since a cache is optional.
std::optional<std::string> make_cache_directory(std::string_view name) {
    try {
        static const TemporaryDirectory root("rayfuzz-shader-cache-");
        std::filesystem::create_directory(root.get_path() / name);
        return (root.get_path() / name).string();
    } catch (const std::filesystem::filesystem_error&) {
        return std::nullopt;
    }
}

}  // namespace

Environment get_temporary_shader_cache_environment() {
    constexpr std::array<std::string_view, 5> true_values{"1", "y", "yes", "t", "true"};
    if (std::ranges::count(true_values, to_lower(get_environment_variable(disable_variable).value_or(""))) == 0)
        return {};
    const std::optional<std::string> directory = make_cache_directory("mesa");
    if (!directory) return {};
    return {{disable_variable, "false"}, {"MESA_SHADER_CACHE_DIR", *directory}};
}

Environment disable_driver_caches(Environment environment) {
    environment[disable_variable] = "true";
    environment["__GL_SHADER_DISK_CACHE"] = "0";
    environment["VKD3D_SHADER_CACHE_PATH"] = "0";
    return environment;
}

Environment add_binary_cache_variable(Environment environment) {
    if (get_environment_variable(shaders::binary_cache_variable)) return environment;
    if (const std::optional<std::string> directory = make_cache_directory("binaries"))
        environment.emplace(shaders::binary_cache_variable, *directory);
    return environment;
}

}  // namespace rayfuzz
