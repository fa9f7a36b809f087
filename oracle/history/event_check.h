#pragma once

#include <optional>

#include "oracle/history/check_context.h"

namespace rayfuzz {

/// Checks what does not depend on the traversal order: whether each event is possible, and its logged values.
/// Fills `context.event_candidates`, and records in each candidate what the events state about it.
std::optional<ViolationRecord> check_events(const CheckContext& context);

}  // namespace rayfuzz
