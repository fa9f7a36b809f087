#include "platform/files.h"

#include "platform/windows/handle.h"

namespace rayfuzz {

// A rename fails while another process, such as a virus scanner or an indexer, has one of the files open.
void rename_path(const std::filesystem::path& from, const std::filesystem::path& to) {
    constexpr DWORD max_pause_milliseconds = 2048;
    for (DWORD pause_milliseconds = 1; !MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING);
         pause_milliseconds *= 2) {
        const std::error_code error = get_windows_error();
        const bool may_be_in_use = error.value() == ERROR_ACCESS_DENIED || error.value() == ERROR_SHARING_VIOLATION;
        if (!may_be_in_use || pause_milliseconds > max_pause_milliseconds)
            throw std::filesystem::filesystem_error("cannot rename", from, to, error);
        Sleep(pause_milliseconds);
    }
}

std::filesystem::path create_unique_directory(const std::filesystem::path& prefix) {
    std::filesystem::path path = make_unique_name(prefix.string());
    if (!CreateDirectoryW(path.c_str(), nullptr)) {
        const std::error_code error = get_windows_error();
        throw std::filesystem::filesystem_error("cannot create", path, error);
    }
    return path;
}

std::filesystem::path get_executable_path() {
    std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), UNICODE_STRING_MAX_CHARS));
    return path;
}

}  // namespace rayfuzz
