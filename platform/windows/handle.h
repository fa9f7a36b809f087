// What the Windows implementations share.
#pragma once

#include <memory>
#include <random>
#include <string>
#include <system_error>

#include <fmt/format.h>
#include <windows.h>

#include "platform/core/windows_text.h"

namespace rayfuzz {

struct HandleCloser {
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, HandleCloser>;

inline std::error_code get_windows_error() {
    return {static_cast<int>(GetLastError()), std::system_category()};
}

/// Throws std::system_error with the thread's last error if `result` is FALSE.
inline void require_success(BOOL result) {
    if (result == FALSE) throw std::system_error(get_windows_error());
}

/// Takes ownership of the result of a function that creates a handle. Throws std::system_error if it has failed.
inline Handle adopt_handle(HANDLE handle) {
    require_success(handle != nullptr && handle != INVALID_HANDLE_VALUE);
    return Handle(handle);
}

/// Returns `prefix` followed by a random suffix.
inline std::string make_unique_name(std::string_view prefix) {
    std::random_device source;
    return fmt::format("{}{:08x}{:08x}", prefix, source(), source());
}

}  // namespace rayfuzz
