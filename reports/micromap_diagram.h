#pragma once

#include "base/json_fwd.h"
#include "reports/events.h"

namespace rayfuzz {

/// Returns the template data that draws the micromap of triangle `id` and the point where the ray of `comparison` hits
/// it, or null if the triangle has no micromap. Above level 3, only the 64 micro-triangles around the hit are drawn.
Json make_micromap_view(const RayComparison& comparison, PrimitiveId id);

}  // namespace rayfuzz
