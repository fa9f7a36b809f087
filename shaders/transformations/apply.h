// Applies the transformations of a program to its IR and its pipeline. docs/programs.md describes each type.
#pragma once

#include "shaders/program/program.h"

namespace rayfuzz::shaders {

/// Applies the list in `program.request`, in order, to a checked base program, and checks the result. An element is
/// skipped if its precondition does not hold, or if the program would exceed a size limit. Returns whether each element
/// was applied. `specialize` is not a step of this function, and counts as applied.
std::vector<bool> apply_transformations(ShaderProgram& program);

}  // namespace rayfuzz::shaders
