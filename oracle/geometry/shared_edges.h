// Watertightness. If a ray passes through a shared edge or vertex, each incident triangle is uncertain, but only some
// combinations of hits are legal.
#pragma once

#include <vector>

#include "oracle/geometry/candidates.h"

namespace rayfuzz {

struct SharedEdgeGroup {
    std::vector<CandidateIndex> triangles;
    /// The ray hits exactly one of these subsets of `triangles`. A subset may be empty.
    std::vector<std::vector<CandidateIndex>> legal_hit_sets;
    /// The group is a manifold edge with both triangles on the same side, so Ambiguity::silhouette applies.
    bool is_silhouette = false;
};

/// Returns the groups of candidates for which `profile` specifies watertightness.
///
/// Both profiles require one instance and equal geometry transforms. DXR covers every shared edge, and the vertex of
/// an open or closed fan. Vulkan covers only an edge of two triangles with consistent winding, and a closed fan of
/// them.
std::vector<SharedEdgeGroup> find_shared_edge_groups(const Candidates& candidates, Profile profile);

}  // namespace rayfuzz
