#pragma once

#include <functional>

#include "base/clock.h"
#include "scene/case.h"

namespace rayfuzz {

/// Returns whether a batch still shows the behaviour that is being minimized.
using InterestingnessTest = std::function<bool(const Batch&)>;

/// Reduces `batch` until no step keeps it interesting, and returns true, or until `deadline`, and returns false. The
/// batch stays interesting throughout, also if `is_interesting` throws. No step adds a feature, since that could bring
/// in another bug.
bool minimize(Batch& batch, const InterestingnessTest& is_interesting, Instant deadline = now() + no_timeout);

}  // namespace rayfuzz
