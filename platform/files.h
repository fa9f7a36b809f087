// File access with atomic writes: after a kill or a full disk, a file has either its old or its new contents.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace rayfuzz {

/// File contents by relative path.
using Files = std::map<std::string, std::string>;

// These throw std::filesystem::filesystem_error.

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view contents);
void write_files(const std::filesystem::path& directory, const Files& files);
/// Creates `directory` atomically if it does not exist, and otherwise writes each file atomically.
void write_directory(const std::filesystem::path& directory, const Files& files);
/// Removes `directory` and its contents atomically.
void remove_directory(const std::filesystem::path& directory);
/// Moves a file or directory atomically. A file replaces an existing file at `to`.
void rename_path(const std::filesystem::path& from, const std::filesystem::path& to);
/// Creates a directory whose path is `prefix` followed by a random suffix, and returns that path.
std::filesystem::path create_unique_directory(const std::filesystem::path& prefix);

/// Returns the sorted entries of `directory` without hidden files, or an empty list if it does not exist.
std::vector<std::filesystem::path> list_directory(const std::filesystem::path& directory);

std::filesystem::path get_executable_path();

}  // namespace rayfuzz
