#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace rayfuzz {

/// Returns a loaded ELF library that imports or exports `symbol`. This function does not exist on Windows.
std::optional<std::filesystem::path> find_library_with_symbol(std::string_view symbol);

}  // namespace rayfuzz
