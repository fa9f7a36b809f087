// Algebraic simplification of expressions.
#pragma once

#include "shaders/specialization/effects.h"

namespace rayfuzz::shaders {

/// Simplifies the root of a checked expression whose operands are already simplified.
void fold_node(Expression& expression, const EffectAnalysis& effects);

/// Returns true for a short chain of `?:` whose results are all constants. An operation on such a value folds to
/// another such value.
bool is_constant_choice(const Expression& expression);

Expression negate_condition(Expression condition);

}  // namespace rayfuzz::shaders
