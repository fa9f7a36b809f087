#pragma once

#include "base/json.h"
#include "scene/trace.h"

namespace rayfuzz::protocol {

/// The oracle compares logged distances exactly, as floats. A runner that computes in double precision can order two
/// distances that become equal when they are read as floats, so its legal order would appear to violate a tie rule.
/// This omits each t of `trace` that has more than float precision in `rays`, the JSON that `trace` was read from, and
/// that equals an extent of its ray, the fixed t of a report, or the t of another event's primitive.
void omit_distances_tied_by_rounding(const JsonNode& rays, const Case& scene, Trace& trace);

}  // namespace rayfuzz::protocol
