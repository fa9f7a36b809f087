// Chooses and simplifies the list of transformations that makes a shader program.
#pragma once

#include <span>
#include <vector>

#include "generators/choices.h"
#include "scene/transformation.h"

namespace rayfuzz {

/// Returns a list with each type in `required` and a random subset of `enabled`. It is empty only if both sets are.
std::vector<Transformation> choose_transformations(Choices& choices, TransformationTypes enabled,
                                                   TransformationTypes required = {});

/// Returns the lists that are one step simpler than `transformations`, with the largest reductions first: sublists,
/// and then lists in which one element has simpler parameters.
std::vector<std::vector<Transformation>> get_simpler_programs(std::span<const Transformation> transformations);

}  // namespace rayfuzz
