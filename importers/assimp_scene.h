#pragma once

#include "importers/import_mesh.h"
#include "importers/mesh_source.h"

namespace rayfuzz::importers {

/// Reads `source` with assimp, and returns its structures and instances. The case has no rays.
ImportedMesh convert_with_assimp(const MeshSource& source);

}  // namespace rayfuzz::importers
