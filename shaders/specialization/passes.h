// The passes that simplify a function. Each requires a checked function whose local variables have distinct names, and
// keeps its behavior.
#pragma once

#include <set>

#include "shaders/specialization/effects.h"

namespace rayfuzz::shaders {

using NameSet = std::set<std::string>;

/// Renames the local variables of `block` so that they differ from each other and from `used_names`, and adds their
/// names to `used_names`.
void make_local_names_unique(Block& block, NameSet& used_names);
/// Returns the names of the module's globals and functions, and of the parameters of `function`.
NameSet get_outer_names(const Module& module, const Function& function);
/// Returns those names and the names of the local variables of `function`.
NameSet get_used_names(const Module& module, const Function& function);
/// Gives each local variable the lowest numeric suffix that keeps its name distinct.
void shorten_local_names(const Module& module, Function& function);

/// Replaces variables and conditions by their known values, folds expressions, and removes unreachable code.
void propagate_values(Function& function, const EffectAnalysis& effects);
/// Removes statements without effect, and moves each value that is used once to its use.
void remove_dead_code(Function& function, const EffectAnalysis& effects);

/// Inlines the calls of those of `callees` that consist of one `return`.
void inline_expressions(Function& function, const NameSet& callees, const EffectAnalysis& effects);
/// Inlines the calls of `callees` that are a whole statement or its whole value, unless the callee returns from a loop.
void inline_statements(Function& function, const NameSet& callees, const EffectAnalysis& effects);
/// Unrolls the loops with `label` that count up and take only a few iterations.
void unroll_loops(Function& function, std::string_view label, const EffectAnalysis& effects);
/// Replaces each local variable of the type `structure` by one variable for each field, unless the function needs a
/// value of that type as a whole.
void split_struct_variables(Function& function, const Struct& structure, const Module& module);

/// Returns true if control never reaches the end of `statements`.
bool ends_with_jump(const Block& statements);

}  // namespace rayfuzz::shaders
