// The features that are a relation between several parts of a case, which scene/traits.h cannot express.
#pragma once

#include "scene/features.h"

namespace rayfuzz {

/// Returns which of `large_contribution`, `non_manifold_edges`, `cross_geometry_edges`, `mixed_format_edges`,
/// `identical_rays` and `mixed_scales` are present in `scene`, with `rays` in place of its own rays.
Features get_cross_part_features(const Case& scene, std::span<const Ray> rays);

/// Removes one of those features, mostly by erasing the parts that introduce it. Does nothing for any other `feature`.
void remove_cross_part_feature(Case& scene, Feature feature);

}  // namespace rayfuzz
