#pragma once

#include "shaders/specialization/passes.h"

namespace rayfuzz::shaders {

/// Runs the passes until they change nothing. Only `inlined_functions` are inlined. Unless `restructures` is set, only
/// calls of one-line functions are, and structs and loops stay as they are.
void simplify_module(Module& module, const NameSet& inlined_functions, bool restructures);

}  // namespace rayfuzz::shaders
