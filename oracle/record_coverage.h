#pragma once

#include "oracle/coverage_counters.h"
#include "oracle/history/check_context.h"

namespace rayfuzz {

/// Adds the rules that an incorrect result of the checked ray would have violated. Culled hits must be among its
/// candidates.
void record_rules(const CheckContext& context, Rules& rules);

/// Counts a checked ray as undecided or partly decided, if it has uncertain candidates.
void record_decidedness(const Candidates& candidates, CoverageCounters& counters);

}  // namespace rayfuzz
