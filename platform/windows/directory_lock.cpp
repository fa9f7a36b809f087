// Windows cannot lock a directory. The lock is a file in it that is opened without sharing and deleted when it is
// closed.
#include "platform/directory_lock.h"

#include "platform/windows/handle.h"

namespace rayfuzz {

DirectoryLock::DirectoryLock(std::filesystem::path directory) : directory_(std::move(directory)) {
    std::filesystem::create_directories(directory_);
}

DirectoryLock::~DirectoryLock() {
    if (handle_) CloseHandle(reinterpret_cast<HANDLE>(*handle_));
}

bool DirectoryLock::try_acquire() {
    if (handle_) return true;
    const std::filesystem::path path = directory_ / ".lock";
    HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, OPEN_ALWAYS,
                              FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
    if (file == INVALID_HANDLE_VALUE) return GetLastError() != ERROR_SHARING_VIOLATION;
    handle_ = reinterpret_cast<std::intptr_t>(file);
    return true;
}

}  // namespace rayfuzz
