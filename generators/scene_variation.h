// Varies everything except the geometry of a given case, for `fuzz --scene`.
#pragma once

#include "generators/choices.h"
#include "scene/features.h"

namespace rayfuzz {

/// Returns the primitives, transforms and instances of `original` with the program, dispatch, builds, buffer layouts,
/// flags, any-hit verdicts and ray arguments of `generated`, and with new rays. So the generator configuration of
/// `generated` controls the result too. Both cases must be valid and not probes. The result is then valid.
Case vary_scene(const Case& original, const Case& generated, Choices choices);

/// Returns the features that `vary_scene` neither adds to `original` nor removes from it.
Features get_geometry_features();

/// Returns how many variations of `original` a batch should have, if it would have `scene_count` generated scenes.
std::uint32_t get_variation_batch_size(const Case& original, std::uint32_t scene_count);

}  // namespace rayfuzz
