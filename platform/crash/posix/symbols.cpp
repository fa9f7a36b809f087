#include "platform/crash/symbols.h"

#include <algorithm>
#include <array>

#include <cpptrace/basic.hpp>
#include <cpptrace/utils.hpp>

namespace rayfuzz {

bool is_runtime_library(const std::string& file_name) {
    constexpr std::array prefixes{"libc.so", "libc-2", "libpthread", "libstdc++", "libc++", "libgcc_s", "linux-vdso"};
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return file_name.starts_with(prefix); });
}

std::string find_function_name(const std::filesystem::path& object_path, std::uintptr_t offset) {
    const cpptrace::stacktrace resolved = cpptrace::object_trace{{{offset, offset, object_path.string()}}}.resolve();
    // Inlined functions come first, so the last frame is the function that contains `offset`.
    std::string symbol = resolved.empty() ? "" : resolved.frames.back().symbol;
    symbol = symbol.substr(0, symbol.rfind(" + 0x"));
    return symbol.empty() ? symbol : cpptrace::prune_symbol(symbol);
}

}  // namespace rayfuzz
