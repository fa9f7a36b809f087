#include "platform/posix/loaded_libraries.h"

#include <string>

#include <link.h>

namespace rayfuzz {
namespace {

/// Returns the null-separated names of the dynamic symbols of `object`.
std::string_view get_dynamic_strings(const link_map& object) {
    std::uintptr_t address = 0;
    std::size_t size = 0;
    for (const ElfW(Dyn)* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) address = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
    // The loader relocates the address only if the dynamic section is writable.
    if (address < object.l_addr) address += object.l_addr;
    return {reinterpret_cast<const char*>(address), size};  // NOLINT(*-no-int-to-ptr)
}

}  // namespace

std::optional<std::filesystem::path> find_library_with_symbol(std::string_view symbol) {
    const std::string terminated_symbol = std::string(symbol) + '\0';
    // The first object is the executable.
    for (const link_map* object = _r_debug.r_map->l_next; object != nullptr; object = object->l_next) {
        if (get_dynamic_strings(*object).find(terminated_symbol) != std::string_view::npos) return object->l_name;
    }
    return std::nullopt;
}

}  // namespace rayfuzz
