#include "importers/mesh_source.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/json_limits.h"
#include "scene/limits.h"

namespace rayfuzz::importers {

void MeshSource::add_triangles(std::uint64_t count) {
    triangle_count += count;
    if (triangle_count > limits::primitives)
        throw InputError(fmt::format("more than {} triangles, which is the limit", limits::primitives));
}

void MeshSource::warn_of_points_and_lines() {
    constexpr std::string_view warning = "points and lines are left out, because a ray cannot hit them";
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.emplace_back(warning);
}

std::filesystem::path MeshFileReader::resolve_name(std::string name) const {
    std::ranges::replace(name, '\\', '/');
    return directory_ / std::u8string(name.begin(), name.end());
}

std::string MeshFileReader::read_contents(const std::filesystem::path& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (!std::filesystem::is_regular_file(status))
        throw InputError(fmt::format("cannot read: {}", error ? error.message() : "not a regular file"));
    total_size_ += std::filesystem::file_size(path);
    if (total_size_ > limits::file_bytes)
        throw InputError(fmt::format("more than {} MiB in all, which is the limit", limits::file_bytes >> 20));
    return read_file(path);
}

}  // namespace rayfuzz::importers
