// Gives entry points the parameters that HLSL requires.
#pragma once

#include <map>

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// Turns payloads, attributes, callable data, opaque globals and system values into parameters and local variables of
/// the entry points. Returns the semantic of each system value, by the name of its parameter.
std::map<std::string, std::string> lower_hlsl_entry_points(Module& module);

}  // namespace rayfuzz::shaders
