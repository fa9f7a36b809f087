// DXR requires identical rays to produce the same events in the same order.
#pragma once

#include <optional>

#include "oracle/history/check_context.h"

namespace rayfuzz {

/// Compares `events` with `earlier_events` of the identical ray `earlier_ray_index`. Values and optional events that
/// either trace omits are skipped.
std::optional<RayViolation> compare_identical_rays(std::span<const Event> events, std::span<const Event> earlier_events,
                                                   std::uint32_t earlier_ray_index);

}  // namespace rayfuzz
