#include "targets/optix/cuda_api.h"

#include <fmt/format.h>

namespace rayfuzz::optix {

DynamicLibrary load_library(const std::vector<std::string>& names, std::string_view description) {
    std::string first_error;
    for (const std::string& name : names) {
        if (const std::optional<DynamicLibrary> library = DynamicLibrary::load(name)) return *library;
        if (first_error.empty()) first_error = DynamicLibrary::get_load_error();
    }
    throw TargetError(fmt::format("cannot load {}: {}", description, first_error));
}

void throw_cuda_error(const DynamicLibrary& driver, const char* function_name, int result) {
    const char* error_name = nullptr;
    require_function<int (*)(int, const char**)>(driver, "cuGetErrorName")(result, &error_name);
    throw TargetError(
        fmt::format("{} failed with {}", function_name, error_name != nullptr ? error_name : std::to_string(result)));
}

}  // namespace rayfuzz::optix
