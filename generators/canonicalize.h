// Rewrites a one-ray case in a readable form: the ray starts at the origin and points along z, and the primitives that
// it intersects are perpendicular to it at integer distances, in their original order.
#pragma once

#include "scene/case.h"

namespace rayfuzz {

/// The transforms that are replaced by a fixed matrix of the same handedness, unless the name says unmirrored. The
/// others are removed.
enum class PreservedTransforms : std::uint8_t {
    nothing,
    instance_transforms,
    unmirrored_instance_transforms,
    geometry_transforms,
    both
};

/// Whether each t becomes its rank among the distances of the case.
enum class Distances : std::uint8_t { ranked, unchanged };

bool can_canonicalize(const Case& scene);
void canonicalize_case(Case& scene, PreservedTransforms preserved, Distances distances = Distances::ranked);

}  // namespace rayfuzz
