// Converts the boxes of a small case to triangles, and the reverse, so that its first ray has the same hits.
#pragma once

#include "scene/case.h"

namespace rayfuzz {

/// Replaces each report with a triangle at the same t along the first ray.
void replace_boxes_with_triangles(Case& scene);
/// Replaces each triangle with a box that reports the same t along the first ray.
void replace_triangles_with_boxes(Case& scene);

/// Makes the ray log no optional values, and adds hits along it. A bug in the traversal state that a logged value
/// showed then shows in the hits.
void replace_reads_with_hits(Case& scene);

/// Converts the triangles of a case that also has boxes.
void use_only_boxes(Case& scene);

}  // namespace rayfuzz
