// Reduction steps simplify a case. The minimizer keeps each step after which the failure still occurs.
#pragma once

#include <functional>
#include <vector>

#include "scene/case.h"

namespace rayfuzz {

using ReductionStep = std::function<void(Case&)>;

/// Returns the steps that apply to `scene`, with the largest reductions first. They are valid only for that case.
std::vector<ReductionStep> get_reduction_steps(const Case& scene);

/// Applies `step` and removes unreferenced BLASes. Returns nullopt if the result is invalid.
std::optional<Case> apply_reduction_step(const ReductionStep& step, Case scene);

/// Returns a step that keeps only the ray at `index`, and its parent or child ray if it takes part in a nested trace.
ReductionStep make_single_ray_step(std::size_t index);

}  // namespace rayfuzz
