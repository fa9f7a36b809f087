#include "platform/crash/symbols.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/names.h"
#include "platform/windows/handle.h"

// This header needs windows.h.
#include <dbghelp.h>

namespace rayfuzz {
namespace {

/// DbgHelp accepts any unique value as the handle of a session that belongs to no live process.
HANDLE get_symbol_session() {
    static char session;
    [[maybe_unused]] static const BOOL is_initialized = [] {
        SymSetOptions(SYMOPT_UNDNAME | SYMOPT_FAIL_CRITICAL_ERRORS | SYMOPT_NO_PROMPTS);
        return SymInitializeW(&session, nullptr, FALSE);
    }();
    return &session;
}

/// Returns the address at which the session has the module, or 0 if it has no debug information. An export table does
/// not count, because the nearest export is rarely the function that contains an address.
DWORD64 load_module_symbols(const std::filesystem::path& path) {
    static std::map<std::filesystem::path, DWORD64> base_addresses;
    const auto [entry, is_new] = base_addresses.try_emplace(path, 0);
    if (!is_new) return entry->second;
    const DWORD64 base_address = SymLoadModuleExW(get_symbol_session(), nullptr, path.c_str(), nullptr,
                                                  DWORD64{base_addresses.size()} << 32, 0, nullptr, 0);
    IMAGEHLP_MODULEW64 info{};
    info.SizeOfStruct = sizeof info;
    if (base_address != 0 && SymGetModuleInfoW64(get_symbol_session(), base_address, &info) &&
        info.SymType != SymNone && info.SymType != SymExport)
        entry->second = base_address;
    return entry->second;
}

}  // namespace

bool is_runtime_library(const std::string& file_name) {
    constexpr std::array prefixes{"ntdll.", "kernel32.", "kernelbase.", "ucrtbase", "msvcrt.",      "vcruntime",
                                  "msvcp",  "libstdc++", "libc++",      "libgcc_s", "libwinpthread"};
    const std::string lower_case_name = to_lower(file_name);
    return std::ranges::any_of(prefixes, [&](const char* prefix) { return lower_case_name.starts_with(prefix); });
}

std::string find_function_name(const std::filesystem::path& object_path, std::uintptr_t offset) {
    const DWORD64 base_address = load_module_symbols(object_path);
    SYMBOL_INFO_PACKAGE symbol{};
    symbol.si.SizeOfStruct = sizeof symbol.si;
    symbol.si.MaxNameLen = MAX_SYM_NAME;
    DWORD64 displacement = 0;
    if (base_address == 0 || !SymFromAddr(get_symbol_session(), base_address + offset, &displacement, &symbol.si))
        return "";
    return static_cast<const char*>(symbol.si.Name);
}

}  // namespace rayfuzz
