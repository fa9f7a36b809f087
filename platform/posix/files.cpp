#include "platform/files.h"

#include <cstdlib>

namespace rayfuzz {

void rename_path(const std::filesystem::path& from, const std::filesystem::path& to) {
    std::filesystem::rename(from, to);
}

std::filesystem::path create_unique_directory(const std::filesystem::path& prefix) {
    std::string path = prefix.string() + "XXXXXX";
    if (mkdtemp(path.data()) == nullptr)
        throw std::filesystem::filesystem_error("cannot create", path, {errno, std::generic_category()});
    return path;
}

std::filesystem::path get_executable_path() {
    static const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe");
    return path;
}

}  // namespace rayfuzz
