// The operating system's part of the symbolizer.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace rayfuzz {

/// Returns whether `file_name` is a library of the C or C++ runtime or of the system.
bool is_runtime_library(const std::string& file_name);

/// Returns the name, without parameters, of the function at `offset` from the load address of the executable or library
/// at `object_path`. Returns an empty string if it has no symbol. Calls must not be concurrent.
std::string find_function_name(const std::filesystem::path& object_path, std::uintptr_t offset);

}  // namespace rayfuzz
