#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace rayfuzz {

/// An exclusive advisory lock on a directory. The operating system releases it when the process ends.
class DirectoryLock {
public:
    explicit DirectoryLock(std::filesystem::path directory);
    DirectoryLock(const DirectoryLock&) = delete;
    DirectoryLock& operator=(const DirectoryLock&) = delete;
    ~DirectoryLock();

    /// Returns false if another process holds the lock. A file system without locks counts as success.
    bool try_acquire();

private:
    std::filesystem::path directory_;
    std::optional<std::intptr_t> handle_;
};

}  // namespace rayfuzz
