// Makes a case of a glTF or OBJ file. docs/meshes.md describes the mapping.
#pragma once

#include <filesystem>
#include <string>

#include "scene/case.h"

namespace rayfuzz {

struct ImportedMesh {
    Case scene;                         ///< Valid, with rays that are aimed at its triangles.
    std::vector<std::string> warnings;  ///< Each names a part of the file that the case lacks.
};

/// Throws InputError, with `path` in its message, for a file that is malformed, unsupported or past the limits.
ImportedMesh import_mesh(const std::filesystem::path& path);

/// Returns the text of the case file. Throws InputError if it would exceed the limits for reading it back.
std::string format_imported_case(const Case& scene);

}  // namespace rayfuzz
