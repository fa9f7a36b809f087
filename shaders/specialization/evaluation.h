// Evaluation of operators on constants.
#pragma once

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// Returns true for a literal, and for a vector that is constructed from literals.
bool is_constant(const Expression& expression);

/// Returns the value of a checked `expression` whose operands are constants. Returns nothing if it is not an operator,
/// a constructor or an arithmetic intrinsic, or if the result is undefined or may depend on the device.
std::optional<Expression> evaluate_operation(const Expression& expression);

/// Returns the zero of a scalar or vector type.
Expression make_zero(const Type& type);

}  // namespace rayfuzz::shaders
