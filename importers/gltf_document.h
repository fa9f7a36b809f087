// The container and the JSON of a glTF file.
#pragma once

#include "base/json.h"

namespace rayfuzz::importers {

struct GltfDocument {
    Json json;                      ///< Has only the keys that determine the triangles and their opacity.
    std::string_view binary_chunk;  ///< Points into the contents of a .glb file.
};

/// Throws InputError unless `contents` is glTF 2 and requires no extension that changes its geometry.
GltfDocument parse_gltf(std::string_view contents, std::vector<std::string>& warnings);

}  // namespace rayfuzz::importers
