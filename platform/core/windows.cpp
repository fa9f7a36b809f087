// The Windows implementation of the headers in this directory.
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "platform/core/dynamic_library.h"
#include "platform/core/environment.h"
#include "platform/core/signals.h"
#include "platform/core/standard_streams.h"
#include "platform/core/windows_text.h"

namespace rayfuzz {
namespace {

thread_local DWORD library_load_error = ERROR_SUCCESS;

}  // namespace

std::wstring convert_to_utf16(std::string_view text) {
    std::wstring converted(text.size(), L'\0');
    const auto size = static_cast<int>(text.size());
    converted.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, converted.data(), size));
    return converted;
}

// The dependencies of a library that is given by its path are searched for in its directory. That needs an absolute
// path with backslashes.
std::optional<DynamicLibrary> DynamicLibrary::load(const std::string& name) {
    std::filesystem::path path = convert_to_utf16(name);
    const bool has_directory = path.has_parent_path();
    if (has_directory) path = std::filesystem::absolute(path).make_preferred();
    void* handle = LoadLibraryExW(path.c_str(), nullptr, has_directory ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
    library_load_error = GetLastError();
    return handle == nullptr ? std::nullopt : std::optional(DynamicLibrary(handle));
}

std::string DynamicLibrary::get_load_error() {
    return std::system_category().message(static_cast<int>(library_load_error));
}

void* DynamicLibrary::find_symbol(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
}

void set_environment_variable(const char* name, const std::string& value) {
    _putenv_s(name, value.c_str());
}

void raise_segmentation_fault() {
    RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
}

std::FILE* redirect_stdout() {
    const int original = _dup(_fileno(stdout));
    _dup2(_fileno(stderr), _fileno(stdout));
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(original, _O_BINARY);
    return _fdopen(original, "wb");
}

}  // namespace rayfuzz
