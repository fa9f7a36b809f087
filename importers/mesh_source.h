// assimp silently skips or misreads some input, and has no size limits. So a file is first checked and reduced to the
// parts that a case needs, and assimp reads only that reduced form.
#pragma once

#include "platform/files.h"

namespace rayfuzz::importers {

struct MeshSource {
    std::string root_name;  ///< The key in `files` that assimp opens. Its extension selects the format.
    Files files;
    std::size_t triangle_count = 0;
    std::vector<std::string> warnings;

    /// Throws InputError once `triangle_count` exceeds `limits::primitives`.
    void add_triangles(std::uint64_t count);
    void warn_of_points_and_lines();
};

/// Reads a mesh file and the files that it refers to, which together must not exceed `limits::file_bytes`.
class MeshFileReader {
public:
    explicit MeshFileReader(const std::filesystem::path& mesh_path) : directory_(mesh_path.parent_path()) {}

    /// Returns the path of the file that the mesh file calls `name`, which is UTF-8 and may contain backslashes.
    std::filesystem::path resolve_name(std::string name) const;
    /// Throws InputError unless `path` is a regular file within the limit.
    std::string read_contents(const std::filesystem::path& path);

private:
    std::filesystem::path directory_;
    std::uint64_t total_size_ = 0;
};

/// Reduces a .gltf or .glb file. Each node is renamed to its index.
MeshSource reduce_gltf(std::string_view contents, MeshFileReader& reader);
MeshSource reduce_obj(std::string_view contents, MeshFileReader& reader);

}  // namespace rayfuzz::importers
