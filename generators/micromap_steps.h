// Reduction steps for opacity micromaps.
#pragma once

#include "generators/reduction_steps.h"

namespace rayfuzz {

/// Every step removes a linkage, or lowers a level, a base or the number of states that are not opaque.
std::vector<ReductionStep> get_micromap_steps(const Case& scene);

}  // namespace rayfuzz
