// Reduction steps for a part of a case that a bug needs only as a placeholder, for example to give another part its
// index. Such a part cannot be removed, but it can be replaced with an ordinary one.
#pragma once

#include "generators/reduction_steps.h"

namespace rayfuzz {

std::vector<ReductionStep> get_placeholder_steps(const Case& scene);

/// Replaces the scene and the rays with the smallest ones that need the same pipeline. Micromaps are not kept.
void replace_all_but_pipeline(Case& scene);

}  // namespace rayfuzz
