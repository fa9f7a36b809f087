// Decides which features a case can have together, for --require and --exclude.
#pragma once

#include "generators/choices.h"
#include "scene/capabilities.h"
#include "scene/feature_groups.h"

namespace rayfuzz {

/// Returns `features` and everything that the generator needs to produce them.
Features add_prerequisites(Features features);

/// Returns `features` without those that the generator cannot produce from the rest.
Features remove_unreachable_features(Features features);

/// Returns the ray flags among `features`, except the coherence hint and the micromap flag, which exclude no other.
std::vector<RayFlag> get_ray_flags(Features features);

/// Returns whether one case can have all of `features`.
bool are_compatible(Features features);

/// Returns the features that every case needs to satisfy `filter`: those that have no alternative in `available`, and
/// their prerequisites.
Features get_mandatory_features(const FeatureFilter& filter, Features available);

/// Returns `required` with a member of `alternatives` and its prerequisites, all from `available`. Returns `required`
/// if it has such a member already, or if none is compatible with `required` and `present`.
Features choose_alternative(Choices& choices, Features alternatives, Features available, Features required,
                            Features present = {});

/// Throws an InputError that names the cause if `filter` contradicts itself or needs what the target lacks.
/// It generates one case.
void check_feature_filter(const FeatureFilter& filter, const Capabilities& capabilities);

}  // namespace rayfuzz
