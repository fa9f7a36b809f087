// Steps that rewrite a minimal case into an equivalent one with other features. If the rewritten case fails too, triage
// has found another trigger of the same bug.
#pragma once

#include "generators/reduction_steps.h"

namespace rayfuzz {

/// Returns steps that replace a feature with one that is simpler or earlier in `Feature`.
std::vector<ReductionStep> get_substitutions();

/// Returns steps that replace each null instance with another kind of instance that no ray can hit.
std::vector<ReductionStep> get_null_instance_alternatives();

/// Fills the scratch and destination memory of every build with junk.
void use_dirty_memory(Case& scene);

/// Returns whether `step` gives a valid case that differs from `scene`.
bool changes_case(const ReductionStep& step, const Case& scene);

}  // namespace rayfuzz
