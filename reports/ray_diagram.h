#pragma once

#include "reports/events.h"

namespace rayfuzz {

/// Returns an SVG of the ray and the primitives along it, with the expected and the actual result for each. The
/// primitives are in order but not to scale. If `fatal_failure` is not empty, it replaces the actual results.
std::string draw_ray_diagram(const RayComparison& comparison, std::string_view title, std::string_view caption,
                             std::string_view fatal_failure = "");

}  // namespace rayfuzz
