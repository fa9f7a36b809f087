#include "platform/files.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace rayfuzz {
namespace {

namespace fs = std::filesystem;

fs::path get_temporary_sibling(const fs::path& path) {
    return path.parent_path() / ("." + path.filename().string() + ".part");
}

std::error_code get_last_error() {
    return {errno, std::generic_category()};
}

}  // namespace

std::string read_file(const fs::path& path) {
    const std::ifstream in(path, std::ios::binary);
    if (!in) throw fs::filesystem_error("cannot read", path, get_last_error());
    std::ostringstream contents;
    contents << in.rdbuf();
    return std::move(contents).str();
}

void write_file(const fs::path& path, std::string_view contents) {
    if (path.has_parent_path()) fs::create_directories(path.parent_path());
    // Renaming would replace a link or a device, such as /dev/stdout, instead of writing to it.
    const bool is_in_place = fs::is_symlink(path) || fs::is_other(path);
    const fs::path written_path = is_in_place ? path : get_temporary_sibling(path);
    std::ofstream out(written_path, std::ios::binary);
    out << contents;
    out.close();
    if (!out) {
        const std::error_code error = get_last_error();
        std::error_code ignored;
        if (!is_in_place) fs::remove(written_path, ignored);
        throw fs::filesystem_error("cannot write", path, error);
    }
    if (!is_in_place) rename_path(written_path, path);
}

void write_files(const fs::path& directory, const Files& files) {
    for (const auto& [name, contents] : files) write_file(directory / name, contents);
}

void write_directory(const fs::path& directory, const Files& files) {
    if (fs::exists(directory)) {
        write_files(directory, files);
        return;
    }
    const fs::path temporary_path = get_temporary_sibling(directory);
    fs::remove_all(temporary_path);
    write_files(temporary_path, files);
    rename_path(temporary_path, directory);
}

void remove_directory(const fs::path& directory) {
    if (!fs::exists(directory)) return;
    const fs::path temporary_path = get_temporary_sibling(directory);
    fs::remove_all(temporary_path);
    rename_path(directory, temporary_path);
    fs::remove_all(temporary_path);
}

std::vector<fs::path> list_directory(const fs::path& directory) {
    std::vector<fs::path> entries;
    if (!fs::exists(directory)) return entries;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
        if (!entry.path().filename().string().starts_with('.')) entries.push_back(entry.path());
    }
    std::ranges::sort(entries);
    return entries;
}

}  // namespace rayfuzz
