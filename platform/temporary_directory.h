#pragma once

#include <filesystem>
#include <string_view>

namespace rayfuzz {

/// A new private directory in the system's temporary directory. The destructor removes it with its contents.
class TemporaryDirectory {
public:
    /// The directory's name starts with `prefix`. Throws std::filesystem::filesystem_error.
    explicit TemporaryDirectory(std::string_view prefix);
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    const std::filesystem::path& get_path() const { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace rayfuzz
