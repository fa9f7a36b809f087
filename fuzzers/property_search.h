// The search for a counterexample. It uses RapidCheck if the build has it.
#pragma once

#include <functional>

#include "scene/capabilities.h"

namespace rayfuzz {

enum class PropertyOutcome : std::uint8_t { holds, fails, discarded };

/// The second argument is a random seed, which stays the same while the case is shrunk.
using CaseProperty = std::function<PropertyOutcome(const Case&, std::uint64_t)>;

/// Calls `property` on generated cases until it has held `case_count` times, or has failed and the case has been
/// shrunk. The last call that failed had the smallest case. `property` must not throw.
void search_counterexample(const CaseProperty& property, const Capabilities& capabilities, std::uint64_t seed,
                           int case_count);

}  // namespace rayfuzz
