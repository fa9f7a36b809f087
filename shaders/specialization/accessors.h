#pragma once

#include "shaders/program/request.h"

namespace rayfuzz::shaders {

/// Replaces the body of each accessor of the script by a choice among the values that it has for `constants`. An
/// accessor that would need a long list of values, and `get_ray_tlas`, still read the script.
void tabulate_accessors(Module& module, const CaseConstants& constants);

}  // namespace rayfuzz::shaders
