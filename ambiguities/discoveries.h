// The discoveries that follow from the columns of a matrix, whichever machines those come from.
#pragma once

#include "ambiguities/matrix.h"
#include "ambiguities/probes.h"

namespace rayfuzz {

/// Returns an empty string if the target of `column` did not run `probe`.
std::string format_probe_answer(const MatrixColumn& column, const ProbeTopic& topic, const Probe& probe);

/// Returns text such as "3 of 1200 rays", or an empty string if the target of `column` had no opportunity.
std::string format_freedom_usage(const MatrixColumn& column, Freedom freedom);

/// Replaces the discoveries of `matrix` that have a topic by those that its probe answers and freedom usage give.
void update_derived_discoveries(AmbiguityMatrix& matrix);

}  // namespace rayfuzz
