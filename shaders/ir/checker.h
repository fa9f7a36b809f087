#pragma once

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// Sets the type of every expression. Throws IrError unless the module is well typed, has no recursion, and uses each
/// intrinsic and storage class only in the stages that have it. docs/shaders.md lists the rules.
void check_module(Module& module);

}  // namespace rayfuzz::shaders
