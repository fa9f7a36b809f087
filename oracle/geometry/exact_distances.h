// Detects the hits whose t involves no rounding in single precision. Only these can be checked for ties.
#pragma once

#include "oracle/geometry/candidates.h"

namespace rayfuzz {

/// Returns whether every intersection method computes the t of `primitive` without rounding, up to a final division.
bool is_exact(const PreparedScene& scene, const Ray& ray, PrimitiveId id, const PreparedPrimitive& primitive);

/// Narrows each t that is exact in single precision to one value, and excludes the collinear triangles that `profile`
/// forbids hitting. The result does not depend on the trace. Returns whether anything changed.
bool tighten_exact_distances(Candidates& candidates, Profile profile, bool assume_exact_division);

/// Returns whether `tighten_exact_distances` could change the result of the check.
bool has_uncertain_comparison(const Candidates& candidates);

}  // namespace rayfuzz
