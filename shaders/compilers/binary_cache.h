// Keeps compiled shaders. Programs share many sources, since GLSL does not depend on constant flags and a
// transformation changes only some stages, and a worker that restarts after a crash needs the same ones again.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/synchronized.h"

namespace rayfuzz::shaders {

/// The environment variable that names a directory in which the processes of one run share binaries.
inline constexpr const char* binary_cache_variable = "RAYFUZZ_SHADER_CACHE";

/// Is thread-safe, and holds a bounded number of entries in memory and in `directory`. A file that cannot be read or
/// written counts as a miss.
class BinaryCache {
public:
    using Code = std::vector<std::uint32_t>;

    explicit BinaryCache(std::optional<std::filesystem::path> directory) : directory_(std::move(directory)) {}

    /// `key` has no null character.
    std::optional<Code> find(const std::string& key);
    void insert(const std::string& key, const Code& code);

private:
    std::filesystem::path get_file_path(const std::string& key) const;
    void insert_in_memory(const std::string& key, const Code& code);

    std::optional<std::filesystem::path> directory_;
    Synchronized<std::map<std::string, Code>> binaries_;
};

}  // namespace rayfuzz::shaders
