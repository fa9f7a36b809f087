// The keys "micromaps" and "micromap_linkage" of a geometry.
#pragma once

#include "base/json_fwd.h"
#include "scene/case.h"

namespace rayfuzz {

/// Sets the linkage of `geometry`, whose triangles must have been read. Throws InputError.
void read_micromaps(const JsonNode& node, Geometry& geometry);
void write_micromaps(Json& object, const Geometry& geometry);

}  // namespace rayfuzz
