// Checks the events of one ray against its candidates.
#pragma once

#include "oracle/history/history_search.h"

namespace rayfuzz {

/// A violation is a precision finding if the trace is legal with the geometric error bounds multiplied by
/// `relaxed_error_scale`, and a relative error of `relaxed_tolerance` (32 to 64 ulps) in each logged distance.
inline constexpr double relaxed_error_scale = 64;
inline constexpr double relaxed_tolerance = 0x1p-18;

/// Checks the ray with the geometric error bounds, and then again with the distances that no method rounds.
std::optional<RayViolation> check_ray(CheckContext context, HistorySearch& search);

}  // namespace rayfuzz
